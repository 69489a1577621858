//! Amounts of time, tokens and money, as people type and read them.

use std::{fmt, ops::AddAssign, str::FromStr};

use serde::{Deserialize, Serialize};

/// Milliseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct UnixMillis(pub u64);

impl UnixMillis {
    /// Zero when the clock went backwards.
    pub fn since(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum AmountError {
    #[error("expected a time with its unit, such as 90s, 45m, 2h or 1h30m")]
    Span,
    #[error("expected a number of tokens, such as 50000, 500k or 2M")]
    Tokens,
    #[error("expected an amount in US dollars, such as 5 or 0.50")]
    Usd,
}

/// A length of time in milliseconds. In JSON and TOML it is text such as `"1h30m"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Span(pub u64);

const SPAN_UNITS: [(&str, u64); 5] =
    [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];

impl Span {
    pub const fn from_secs(seconds: u64) -> Self {
        Self(seconds * 1000)
    }

    /// Without the milliseconds, for a clock that people read.
    #[must_use]
    pub fn whole_seconds(self) -> Self {
        Self(self.0 - self.0 % 1000)
    }
}

impl FromStr for Span {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        let mut rest = text.trim();
        let mut total = 0.0;
        loop {
            let (number, unit, after) = split_amount(rest).ok_or(AmountError::Span)?;
            let unit = SPAN_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
            total += number * unit.ok_or(AmountError::Span)?.1 as f64;
            rest = after.trim_start();
            if rest.is_empty() {
                return whole(total).map(Self).ok_or(AmountError::Span);
            }
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return f.write_str("0s");
        }
        let mut rest = self.0;
        for (name, size) in SPAN_UNITS {
            if rest >= size {
                write!(f, "{}{name}", rest / size)?;
                rest %= size;
            }
        }
        Ok(())
    }
}

impl TryFrom<String> for Span {
    type Error = AmountError;

    fn try_from(text: String) -> Result<Self, AmountError> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}

impl From<Span> for std::time::Duration {
    fn from(span: Span) -> Self {
        Self::from_millis(span.0)
    }
}

/// A number of model tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Tokens(pub u64);

impl FromStr for Tokens {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        let count = match split_amount(text.trim()) {
            Some((number, "", "")) if !text.contains('.') => number,
            Some((number, "k" | "K", "")) => number * 1e3,
            Some((number, "m" | "M", "")) => number * 1e6,
            _ => return Err(AmountError::Tokens),
        };
        whole(count).map(Self).ok_or(AmountError::Tokens)
    }
}

/// Rounded down to one decimal of `k` or `M`.
impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tenths, unit) = match self.0 {
            0..10_000 => return self.0.fmt(f),
            10_000..1_000_000 => (self.0 / 100, "k"),
            _ => (self.0 / 100_000, "M"),
        };
        match tenths % 10 {
            0 => write!(f, "{}{unit}", tenths / 10),
            decimal => write!(f, "{}.{decimal}{unit}", tenths / 10),
        }
    }
}

/// US dollars.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Usd(pub f64);

impl FromStr for Usd {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        match split_amount(text.trim().trim_start_matches('$')) {
            Some((dollars, "", "")) => Ok(Self(dollars)),
            _ => Err(AmountError::Usd),
        }
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.0 > 0.0 && self.0 < 0.01 { 4 } else { 2 };
        write!(f, "${:.decimals$}", self.0)
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

/// Splits `1.5h30m` into `(1.5, "h", "30m")`.
fn split_amount(text: &str) -> Option<(f64, &str, &str)> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = decimal(&text[..text.len() - after_number.len()])?;
    let after_unit = after_number.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    Some((number, &after_number[..after_number.len() - after_unit.len()], after_unit))
}

/// The standard parser of floats would add 13 KB of tables to the page.
fn decimal(digits: &str) -> Option<f64> {
    let (units, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scaled: u64 = [units, fraction].concat().parse().ok()?;
    Some(scaled as f64 / 10f64.powi(fraction.len().try_into().ok()?))
}

/// `None` past the largest integer that a JSON client reads exactly.
fn whole(amount: f64) -> Option<u64> {
    (amount < 2f64.powi(53)).then(|| amount.round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_parse_as_people_type_them() {
        for (text, millis) in
            [("2h", 7_200_000), ("1h30m", 5_400_000), ("1.5H", 5_400_000), ("1m 5s", 65_000)]
        {
            assert_eq!(text.parse(), Ok(Span(millis)), "{text}");
        }
        for (text, count) in [("2M", 2_000_000), ("1.5k", 1500), ("800", 800)] {
            assert_eq!(text.parse(), Ok(Tokens(count)), "{text}");
        }
        for (text, dollars) in [("$0.50", 0.5), (".07", 0.07), ("5.", 5.0), ("12.345", 12.345)] {
            assert_eq!(text.parse(), Ok(Usd(dollars)), "{text}");
        }
    }

    #[test]
    fn ambiguous_amounts_are_refused() {
        for text in ["", "2", "h", "-1h", "2 hours", "1e99h", "99999999999999999999d"] {
            assert_eq!(text.parse::<Span>(), Err(AmountError::Span), "{text}");
        }
        for text in ["1.500", "1.000", "1,500", "2G", "-5"] {
            assert_eq!(text.parse::<Tokens>(), Err(AmountError::Tokens), "{text}");
        }
        for text in ["1,50", "NaN", "inf", "-1", "5€", ".", "1.2.3"] {
            assert_eq!(text.parse::<Usd>(), Err(AmountError::Usd), "{text}");
        }
    }

    #[test]
    fn amounts_read_briefly() {
        assert_eq!(Span(5_400_000).to_string(), "1h30m");
        assert_eq!([9999, 12_345, 2_000_000].map(|n| Tokens(n).to_string()), ["9999", "12.3k", "2M"]);
        assert_eq!([5.0, 0.0012].map(|n| Usd(n).to_string()), ["$5.00", "$0.0012"]);
    }

    proptest::proptest! {
        #[test]
        fn a_span_survives_being_written(millis in 0u64..1 << 50) {
            assert_eq!(Span(millis).to_string().parse(), Ok(Span(millis)));
        }
    }
}
