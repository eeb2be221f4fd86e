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

/// Whether two normal names are the same path, or one is a folder that holds the other.
pub fn overlap(one: &str, other: &str) -> bool {
    one == "." || other == "." || one.split('/').zip(other.split('/')).all(|(one, other)| is_same(one, other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_by_whole_segments_however_they_are_spelt() {
        let meet = |one, other| overlap(&normal(one).unwrap(), &normal(other).unwrap());
        for other in ["src", "./src/", " SRC/API ", "src//api/../api/x.rs", "src\\api", "src/**/*.rs", "."] {
            assert!(meet("src/api", other), "{other}");
        }
        for other in ["src/api2", "sr", "src/store", "api"] {
            assert!(!meet("src/api", other), "{other}");
        }
        assert_eq!([normal(" "), normal("../x")], [None, None]);
    }
}
