//! The people of a server.

use super::ending;
use super::gate::{AdminKey, Admitted, AnyAdmin, AnyPerson};
use crate::api::{self, Code, Error, OnePerson, People, PersonChange, Result};
use crate::model::Name;
use crate::model::policy::PersonRole;
use crate::store::person::{self, Person};
use crate::store::{Tx, person_invite};

pub(super) fn view(person: &Person) -> api::Person {
    api::Person { handle: person.handle.clone(), role: person.role }
}

pub(super) fn named(tx: &mut Tx, handle: &Name) -> Result<Person> {
    let people = person::all(tx)?;
    people.iter().find(|person| person.handle == *handle).cloned().ok_or_else(|| {
        let nearest = handle.nearest(people.iter().map(|person| &person.handle)).map(|name| format!("@{name}"));
        Error::missing(
            Code::PersonNotFound,
            format!("Nobody on this server is called @{handle}."),
            nearest,
            "aboard people",
        )
    })
}

pub fn list(tx: &mut Tx, _: &Admitted<AnyPerson>) -> Result<People> {
    Ok(People { people: person::all(tx)?.iter().map(view).collect() })
}

/// Checks that a person may stop being an admin, if they are one, and ends the invites that they made.
fn step_down(tx: &mut Tx, person: &Person) -> Result<()> {
    if !person::all(tx)?.iter().any(|other| other.role == PersonRole::Admin && other.id != person.id) {
        let message = format!("@{} is the only admin.", person.handle);
        return Err(Error::new(Code::LastAdmin, message, "First name another: aboard people role HANDLE admin"));
    }
    person_invite::delete_made_by(tx, person.id)
}

pub fn change(
    tx: &mut Tx,
    _: &Admitted<AdminKey>,
    handle: &Name,
    PersonChange { role }: PersonChange,
) -> Result<OnePerson> {
    person::lock_all(tx)?;
    let person = Person { role, ..named(tx, handle)? };
    if role != PersonRole::Admin {
        step_down(tx, &person)?;
    }
    person::update_role(tx, person.id, role)?;
    Ok(OnePerson { person: view(&person) })
}

pub fn remove(tx: &mut Tx, call: &Admitted<AnyAdmin>, handle: &Name) -> Result<OnePerson> {
    person::lock_all(tx)?;
    let person = named(tx, handle)?;
    step_down(tx, &person)?;
    ending::person(tx, call, person.id)?;
    Ok(OnePerson { person: view(&person) })
}
