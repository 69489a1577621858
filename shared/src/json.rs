//! Reads types from JSON with as little generated code as serde allows, since the page downloads all of it.
//!
//! A derived reader has a way in for each form that its source may offer: a struct as a map or a list, a field's
//! name as text, bytes or a number. [`Parsed`] offers one form of each, so the others are never compiled.

use std::slice;

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, DeserializeSeed, Error as _, Expected, IntoDeserializer, SeqAccess, Unexpected,
        Visitor,
        value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::{Error, Map, Value};

pub fn from_str<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    from_value(serde_json::from_str(json)?)
}

pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T, Error> {
    T::deserialize(Parsed(value))
}

/// An enum with its tag beside its content. Given in this order, the content needs no second reader for a buffer.
pub(crate) fn from_tagged<T: DeserializeOwned>(tag: Value, content: Value) -> Result<T, Error> {
    T::deserialize(items(vec![tag, content]))
}

struct Parsed(Value);

fn items(values: Vec<Value>) -> SeqDeserializer<impl Iterator<Item = Parsed>, Error> {
    SeqDeserializer::new(values.into_iter().map(Parsed))
}

fn entries<'de>(
    map: Map<String, Value>,
) -> MapDeserializer<'de, impl Iterator<Item = (Parsed, Parsed)>, Error> {
    MapDeserializer::new(map.into_iter().map(|(key, value)| (Parsed(key.into()), Parsed(value))))
}

fn mismatch(found: &Value, expected: &dyn Expected) -> Error {
    Error::invalid_type(Unexpected::Other(&found.to_string()), expected)
}

impl Parsed {
    fn object(self, expected: &dyn Expected) -> Result<Map<String, Value>, Error> {
        match self.0 {
            Value::Object(map) => Ok(map),
            other => Err(mismatch(&other, expected)),
        }
    }

    fn text(self, expected: &dyn Expected) -> Result<String, Error> {
        match self.0 {
            Value::String(text) => Ok(text),
            other => Err(mismatch(&other, expected)),
        }
    }

    /// A variant with no content is written as its name alone.
    fn variant(self) -> Self {
        match self.0 {
            Value::String(name) => Self(serde_json::json!({ name: null })),
            _ => self,
        }
    }
}

/// An object's values in the order of a struct's fields, which takes far less code than matching their names.
struct Fields {
    map: Map<String, Value>,
    names: slice::Iter<'static, &'static str>,
}

impl Fields {
    fn next(&mut self) -> Option<Value> {
        self.map.remove(*self.names.next()?)
    }
}

impl<'de> SeqAccess<'de> for Fields {
    type Error = Error;

    /// An absent field is `None` if it can be. Otherwise the struct supplies its default, or refuses.
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, field: T) -> Result<Option<T::Value>, Error> {
        let value = self.next();
        let is_absent = value.is_none();
        match field.deserialize(Parsed(value.unwrap_or_default())) {
            Err(_) if is_absent => Ok(None),
            read => read.map(Some),
        }
    }
}

impl IntoDeserializer<'_, Error> for Parsed {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Parsed {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(truth),
            Value::Number(number) => number.deserialize_any(visitor),
            Value::String(text) => visitor.visit_string(text),
            Value::Array(values) => visitor.visit_seq(&mut items(values)),
            Value::Object(map) => visitor.visit_map(&mut entries(map)),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut fields = Fields { map: self.object(&visitor)?, names: names.iter() };
        let read = visitor.visit_seq(&mut fields);
        // An alias is a name with no field of its own, and has moved the later ones.
        assert!(
            read.is_err() || fields.names.len() == 0,
            "a struct with an alias cannot be read by position"
        );
        read
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let map = self.object(&visitor)?;
        visitor.visit_map(&mut entries(map))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Array(values) => visitor.visit_seq(&mut items(values)),
            other => Err(mismatch(&other, &visitor)),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let name = self.text(&visitor)?;
        visitor.visit_str(&name)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let entry = self.variant().object(&visitor)?;
        visitor.visit_enum(MapAccessDeserializer::new(&mut entries(entry)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct tuple
        tuple_struct
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{
        event::{Event, PromptMode},
        live::HostFrame,
        rpc::session::Prompt,
    };

    #[test]
    fn a_frame_reads_back_as_it_was_written_whatever_the_order_of_its_keys() {
        let frame = json!({ "kind": "events", "sessionId": "s", "events": [
            { "seq": 1, "time": 5, "type": "step/start", "data": {} },
            { "seq": 2, "time": 5, "type": "queue/add",
              "data": { "mode": "steer", "content": [{ "type": "text", "text": "Hi" }] } },
            { "seq": 3, "time": 6, "type": "worktree/commit", "data": { "commit": null, "filtered": ["a"] } },
            { "seq": 4, "time": 6, "type": "turn/end", "data": { "outcome": "failed", "message": "No." } },
        ] });
        let read: HostFrame = super::from_str(&frame.to_string()).unwrap();
        assert_eq!(serde_json::to_value(&read).unwrap(), frame);
        assert_eq!(super::from_str::<HostFrame>(&serde_json::to_string(&read).unwrap()).unwrap(), read);
    }

    #[test]
    fn an_absent_field_takes_its_default_or_is_refused() {
        let asked: Prompt =
            super::from_value(json!({ "content": [], "sessionId": "s", "literal": true })).unwrap();
        assert_eq!((asked.mode, asked.literal, asked.request_id), (PromptMode::Queue, true, None));
        assert!(super::from_value::<Prompt>(json!({ "content": [] })).is_err());
    }

    #[test]
    fn a_wrong_shape_is_named() {
        let event = json!({ "seq": 1, "time": 5, "type": "command/done", "data": [1] });
        let error = super::from_value::<Event>(event).unwrap_err().to_string();
        assert_eq!(error, "invalid type: [1], expected struct CommandDone");
    }
}
