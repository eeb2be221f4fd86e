//! A person's devices: enrolling and revoking them, and what agents and rules may ask of each.

use std::time::Duration;

use super::access;
use super::gate::{Admitted, AnyMember, AnyPerson, KeyOnly};
use super::key::{SecretReply, derive_secret};
use super::{Call, ending, grant};
use crate::api::*;
use crate::model::chain::sha256;
use crate::model::{Name, Time};
use crate::store::board::Lock;
use crate::store::device::{self, Device as StoredDevice};
use crate::store::{self, Tx, key};

pub const DEVICE_PREFIX: &str = "aboard_device_";

const MAX_DEVICES: usize = 100;
const FIRST_ALLOWANCE: Allowance = Allowance { starts: 10, cost_micros: None, children: 1 };
const MOST_STARTS: u32 = 1000;
const MOST_CHILDREN: u32 = 50;

/// What a device is authenticated by. It holds a line break, which no header can, so it works on no other route.
pub fn credential(bearer: &str) -> String {
    format!("device\n{bearer}")
}

/// The device that makes this call.
pub(super) fn calling(tx: &mut Tx, call: &Call, lock: Lock) -> Result<StoredDevice> {
    let found = device::by_credential(tx, call.caller.id)?.ok_or_else(access::unauthorized)?;
    device::by_id(tx, found.id, lock)
}

fn own(tx: &mut Tx, call: &Call) -> Result<Vec<StoredDevice>> {
    Ok(device::of_person(tx, call.caller.person.id)?.into_iter().filter(|device| !device.revoked).collect())
}

/// Another person's device does not exist, as far as the caller can tell.
pub(super) fn named(tx: &mut Tx, call: &Call, name: &Name, lock: Lock) -> Result<StoredDevice> {
    let all = own(tx, call)?;
    let Some(found) = all.iter().find(|device| device.name == *name) else {
        let nearest = name.nearest(all.iter().map(|device| &device.name)).map(Name::to_string);
        let message = format!("@{} has no device called {name}.", call.caller.person.handle);
        let hint = "`aboard devices` lists yours. Only its owner and their agents can use a device.";
        return Err(Error::missing(Code::DeviceNotFound, message, nearest, hint));
    };
    device::by_id(tx, found.id, lock)
}

pub(super) fn spent(tx: &mut Tx, device: &StoredDevice, now: Time) -> Result<Spent> {
    store::dispatch::spent(tx, device.id, now - Duration::from_hours(24))
}

pub(super) fn view(tx: &mut Tx, call: &Call, device: StoredDevice) -> Result<Device> {
    let visible: Vec<Name> = access::boards(tx, call)?.into_iter().map(|board| board.name).collect();
    Ok(Device {
        fresh: device.is_fresh(call.now),
        spent: spent(tx, &device, call.now)?,
        rules: device::rules(tx, device.id)?.into_iter().filter(|rule| visible.contains(&rule.board)).collect(),
        name: device.name,
        enrolled_at: device.enrolled_at,
        last_report_at: device.reported_at,
        offer: device.offer,
        allowance: device.allowance,
    })
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>) -> Result<Devices> {
    if call.agent().is_some() {
        let access = access::enter_as_agent(tx, call, Lock::None)?;
        grant::any_of(tx, call, &access, &[Scope::Sessions, Scope::Dispatch])?;
    }
    Ok(Devices { devices: own(tx, call)?.into_iter().map(|device| view(tx, call, device)).collect::<Result<_>>()? })
}

pub fn enrol(
    tx: &mut Tx,
    call: &Admitted<KeyOnly>,
    bearer: &str,
    NewDevice { name }: NewDevice,
) -> Result<SecretReply<Device>> {
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    let all = own(tx, call)?;
    if all.iter().any(|device| device.name == name) {
        let hint = format!("Choose another --name, or first: aboard device revoke {name}");
        return Err(Error::new(Code::NameTaken, format!("You already have a device called {name}."), hint));
    }
    if all.len() >= MAX_DEVICES {
        let message = format!("A person has at most {MAX_DEVICES} devices.");
        return Err(Error::new(Code::InvalidRequest, message, "aboard device revoke NAME"));
    }
    let nonce = call.random("device");
    let hash = sha256(credential(&derive_secret(DEVICE_PREFIX, bearer, &nonce)));
    let device = device::enrol(tx, &call.caller, &name, &hash, FIRST_ALLOWANCE, call.now)?;
    // Under the first release, an earlier device of this name may have left rules and dispatches behind.
    ending::device(tx, call, &device)?;
    Ok(SecretReply { reply: view(tx, call, device)?, nonce })
}

pub fn revoke(tx: &mut Tx, call: &Admitted<AnyPerson>, name: &Name) -> Result<OneDevice> {
    let device = named(tx, call, name, Lock::None)?;
    ending::credential(tx, call, device.credential)?;
    Ok(OneDevice { device: view(tx, call, StoredDevice { revoked: true, ..device })? })
}

pub fn change(tx: &mut Tx, call: &Admitted<AnyPerson>, name: &Name, change: AllowanceChange) -> Result<OneDevice> {
    let mut device = named(tx, call, name, Lock::Take)?;
    set_allowance(tx, &mut device, change)?;
    Ok(OneDevice { device: view(tx, call, device)? })
}

pub(super) fn set_allowance(tx: &mut Tx, device: &mut StoredDevice, change: AllowanceChange) -> Result<()> {
    let Allowance { starts, cost_micros, children } = device.allowance;
    let starts = change.starts.unwrap_or(starts);
    let children = change.children.unwrap_or(children);
    if starts > MOST_STARTS || !(1..=MOST_CHILDREN).contains(&children) {
        let message = format!("An allowance is up to {MOST_STARTS} starts a day, and 1 to {MOST_CHILDREN} children.");
        return Err(Error::new(Code::InvalidRequest, message, "aboard auto limit --help"));
    }
    let cost_micros = change.cost_micros.or(cost_micros).filter(|micros| *micros > 0);
    device.allowance = Allowance { starts, cost_micros, children };
    tx.announce(device.change());
    device::save(tx, device)
}
