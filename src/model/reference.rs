//! The macro for references such as `T-4`, `S-12` and `D-7`.

/// Declares a number that is written with a letter before it, such as `T-4`.
///
/// The pattern and the example are `tt`s, since utoipa cannot see into a `literal`.
macro_rules! reference {
    ($(#[$meta:meta])* $name:ident = $letter:literal, $noun:literal, $pattern:tt, $example:tt) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[serde(into = "String", try_from = "String")]
        #[schema(value_type = String, pattern = $pattern, example = $example)]
        pub struct $name(pub u32);

        impl std::str::FromStr for $name {
            type Err = &'static str;

            /// A bare number is refused, since that is how messages are named.
            fn from_str(text: &str) -> Result<$name, Self::Err> {
                let rest = text.trim().strip_prefix([$letter, $letter.to_ascii_lowercase()]);
                let digits = rest.map(|rest| rest.strip_prefix('-').unwrap_or(rest));
                let number = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
                let expected = concat!("expected a ", $noun, "'s reference, such as ", $example);
                number.and_then(|digits| digits.parse().ok()).map($name).ok_or(expected)
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<$name, Self::Error> {
                text.parse()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&format!("{}-{}", $letter, self.0))
            }
        }

        impl From<$name> for String {
            fn from(reference: $name) -> String {
                reference.to_string()
            }
        }
    };
}

pub(super) use reference;
