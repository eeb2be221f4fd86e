//! What a lock is called, and which locks are in each other's way.

pub const MAX_NAME: usize = 500;

/// One spelling for each resource or path. A pattern stands for the folder that holds it, and `.` for everything.
///
/// None if the name is empty or leads out of the project.
pub fn normal(name: &str) -> Option<String> {
    let name = name.trim();
    if name.is_empty() {
        return None;
    }
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']).take_while(|part| !part.contains('*')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            part => parts.push(part),
        }
    }
    Some(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}

/// Letter case is ignored, as some file systems do.
pub fn is_same(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// All that a lock covers, in a form that is quick to compare with many others.
pub struct Extent(String);

impl Extent {
    pub fn of(normal_name: &str) -> Extent {
        Extent(if normal_name == "." { String::new() } else { normal_name.to_lowercase() + "/" })
    }

    /// Whether they are the same path, or one is a folder that holds the other.
    pub fn overlaps(&self, other: &Extent) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_by_whole_segments_however_they_are_spelt() {
        let meet = |one, other| Extent::of(&normal(one).unwrap()).overlaps(&Extent::of(&normal(other).unwrap()));
        for other in ["src", "./src/", " SRC/API ", "src//api/../api/x.rs", "src\\api", "src/**/*.rs", "."] {
            assert!(meet("src/api", other), "{other}");
        }
        for other in ["src/api2", "sr", "src/store", "api"] {
            assert!(!meet("src/api", other), "{other}");
        }
        assert_eq!([normal(" "), normal("../x")], [None, None]);
    }
}
