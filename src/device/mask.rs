//! The mask for whatever words leave this device.

use super::enrolment::Enrolment;
pub use crate::home::mask::Mask;

impl Mask {
    /// It knows the variables that the device's harnesses are given.
    pub fn of(enrolment: &Enrolment) -> Mask {
        let variables = enrolment.allowed.iter().flat_map(|allowed| &allowed.variables);
        Mask::knowing(variables.map(|(name, value)| (name.as_str(), value.as_str())))
    }
}
