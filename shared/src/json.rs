//! Reads types from JSON with as little generated code as serde allows, since the page downloads all of it.
//!
//! A derived reader has a way in for each form that its source may offer: a struct as a map or a list, a field's
//! name as text, bytes or a number. [`Parsed`] offers one form of each, so the others are never compiled.

use std::slice;

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, DeserializeSeed, EnumAccess, Error as _, Expected, MapAccess, SeqAccess,
        Unexpected, VariantAccess, Visitor,
        value::{BorrowedStrDeserializer, SeqAccessDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::{Error, Map, Value, map};

pub fn from_str<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    from_value(&serde_json::from_str(json)?)
}

pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    T::deserialize(Parsed(value))
}

/// An enum with its tag beside its content. Given in this order, the content needs no second reader for a buffer.
pub(crate) fn from_tagged<T: DeserializeOwned>(tag: Value, content: Value) -> Result<T, Error> {
    T::deserialize(SeqAccessDeserializer::new(Items([tag, content].iter())))
}

/// It only borrows, so that no reader needs code to drop it.
#[derive(Clone, Copy)]
struct Parsed<'de>(&'de Value);

impl<'de> Parsed<'de> {
    fn object(self, expected: &dyn Expected) -> Result<&'de Map<String, Value>, Error> {
        self.0.as_object().ok_or_else(|| self.mismatch(expected))
    }

    fn mismatch(self, expected: &dyn Expected) -> Error {
        Error::invalid_type(Unexpected::Other(&self.0.to_string()), expected)
    }

    /// A variant with no content is written as its name alone.
    fn variant(self, expected: &dyn Expected) -> Result<Variant<'de>, Error> {
        let entry = || self.0.as_object()?.iter().next().map(|(name, content)| Variant(name, Self(content)));
        let bare = self.0.as_str().map(|name| Variant(name, Self(&Value::Null)));
        bare.or_else(entry).ok_or_else(|| self.mismatch(expected))
    }
}

struct Items<'de>(slice::Iter<'de, Value>);

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, item: T) -> Result<Option<T::Value>, Error> {
        self.0.next().map(|value| item.deserialize(Parsed(value))).transpose()
    }
}

struct Entries<'de> {
    rest: map::Iter<'de>,
    value: &'de Value,
}

impl<'de> Entries<'de> {
    fn of(map: &'de Map<String, Value>) -> Self {
        Self { rest: map.iter(), value: &Value::Null }
    }
}

impl<'de> MapAccess<'de> for Entries<'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, key: K) -> Result<Option<K::Value>, Error> {
        let Some((name, value)) = self.rest.next() else { return Ok(None) };
        self.value = value;
        key.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, value: T) -> Result<T::Value, Error> {
        value.deserialize(Parsed(self.value))
    }
}

/// An object's values in the order of a struct's fields, which takes far less code than matching their names.
struct Fields<'de> {
    map: &'de Map<String, Value>,
    names: slice::Iter<'static, &'static str>,
}

impl<'de> Fields<'de> {
    fn next(&mut self) -> Option<&'de Value> {
        self.map.get(*self.names.next()?)
    }
}

impl<'de> SeqAccess<'de> for Fields<'de> {
    type Error = Error;

    /// An absent field is `None` if it can be. Otherwise the struct supplies its default, or refuses.
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, field: T) -> Result<Option<T::Value>, Error> {
        let value = self.next();
        match field.deserialize(Parsed(value.unwrap_or(&Value::Null))) {
            Err(_) if value.is_none() => Ok(None),
            read => read.map(Some),
        }
    }
}

/// Its name and its content.
struct Variant<'de>(&'de str, Parsed<'de>);

impl<'de> EnumAccess<'de> for Variant<'de> {
    type Error = Error;
    type Variant = Parsed<'de>;

    fn variant_seed<T: DeserializeSeed<'de>>(self, name: T) -> Result<(T::Value, Parsed<'de>), Error> {
        name.deserialize(BorrowedStrDeserializer::new(self.0)).map(|name| (name, self.1))
    }
}

impl<'de> VariantAccess<'de> for Parsed<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, content: T) -> Result<T::Value, Error> {
        content.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_struct("", names, visitor)
    }
}

impl<'de> Deserializer<'de> for Parsed<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Number(number) => number.deserialize_any(visitor),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(values) => visitor.visit_seq(Items(values.iter())),
            Value::Object(map) => visitor.visit_map(Entries::of(map)),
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
        visitor.visit_map(Entries::of(map))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let values = self.0.as_array().ok_or_else(|| self.mismatch(&visitor))?;
        visitor.visit_seq(Items(values.iter()))
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = self.0.as_str().ok_or_else(|| self.mismatch(&visitor))?;
        visitor.visit_borrowed_str(text)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let variant = self.variant(&visitor)?;
        visitor.visit_enum(variant)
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
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct tuple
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
            super::from_value(&json!({ "content": [], "sessionId": "s", "literal": true })).unwrap();
        assert_eq!((asked.mode, asked.literal, asked.request_id), (PromptMode::Queue, true, None));
        assert!(super::from_value::<Prompt>(&json!({ "content": [] })).is_err());
    }

    #[test]
    fn a_wrong_shape_is_named() {
        let event = json!({ "seq": 1, "time": 5, "type": "command/done", "data": [1] });
        let error = super::from_value::<Event>(&event).unwrap_err().to_string();
        assert_eq!(error, "invalid type: [1], expected struct CommandDone");
    }
}
