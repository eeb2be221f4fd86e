//! A harness can have several profiles, each with a folder of its own, such as one for work and one for home.

use crate::api::Result;
use crate::device::enrolment::Enrolment;
use crate::home::Home;
use crate::install::Manifest;
use crate::model::Name;

/// What [`follow_profiles`] would add once this manifest is saved, in words for the person.
pub fn describe_new_profiles(home: &Home, manifest: &Manifest) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for server in Enrolment::servers(home) {
        let Some(enrolment) = Enrolment::load(home, &server)? else { continue };
        let followed = enrolment.transcript_folders();
        let folders = manifest.profiles.values().flatten();
        for folder in folders.filter(|folder| !followed.iter().any(|(_, known)| known == folder)) {
            lines.push(format!(
                "This machine is a device of {server}, and will also list the sessions in {} that are under its roots.",
                folder.display()
            ));
        }
    }
    Ok(lines)
}

/// Has a machine that is a device list the sessions of every profile that is set up.
pub fn follow_profiles(home: &Home) -> Result<()> {
    let profiles = Manifest::load(home)?.profiles;
    for server in Enrolment::servers(home) {
        let _lock = Enrolment::lock(home)?;
        let Some(mut enrolment) = Enrolment::load(home, &server)? else { continue };
        for (harness, folders) in &profiles {
            enrolment.profiles.entry(Name::parse(harness)?).or_default().extend(folders.iter().cloned());
        }
        enrolment.save(home, &server)?;
    }
    Ok(())
}
