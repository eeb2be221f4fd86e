//! Works out from a handler's arguments who may call it, and puts that into the OpenAPI document as `x-callers`.

use axum::extract::State;
use axum::http::HeaderMap;
use utoipa::openapi::Paths;
use utoipa::openapi::extensions::ExtensionsBuilder;

use crate::api::Result;
use crate::server::request::{Anonymous, Caller, Path, Query, Write};
use crate::service::gate::{Admits, Gate};

/// As the `routes!` of `utoipa_axum`, and each handler's callers are published.
macro_rules! routes {
    ($($handler:ident),+) => {{
        let mut routes = utoipa_axum::routes!($($handler),+);
        $($crate::server::routes::callers::publish(&mut routes.1, stringify!($handler), $handler);)+
        routes
    }};
}

pub(super) use routes;

/// One argument of a handler.
pub trait Argument {
    const GATE: Option<Gate> = None;
}

impl<A: Admits> Argument for Caller<A> {
    const GATE: Option<Gate> = Some(A::GATE);
}

impl<A: Admits, B> Argument for Write<A, B> {
    const GATE: Option<Gate> = Some(A::GATE);
}

/// A handler that takes this answers a request with no credential too.
impl<A> Argument for Result<Caller<A>> {}
impl<T> Argument for Anonymous<T> {}
impl<T> Argument for Path<T> {}
impl<T> Argument for Query<T> {}
impl<T> Argument for State<T> {}
impl Argument for HeaderMap {}

pub trait Handler<Arguments> {
    /// None if it needs no credential.
    fn gate() -> Option<Gate>;
}

macro_rules! handlers {
    ($(($($argument:ident),*)),+) => {$(
        impl<F: Fn($($argument),*) -> R, R, $($argument: Argument),*> Handler<($($argument,)*)> for F {
            fn gate() -> Option<Gate> {
                None$(.or($argument::GATE))*
            }
        }
    )+};
}

handlers!((), (A), (A, B), (A, B, C), (A, B, C, D));

pub fn publish<H: Handler<Arguments>, Arguments>(paths: &mut Paths, name: &str, _handler: H) {
    publish_gate(paths, name, H::gate());
}

fn publish_gate(paths: &mut Paths, name: &str, gate: Option<Gate>) {
    let extensions = match gate {
        Some(Gate { kinds, is_for_admins }) => {
            let kinds: Vec<&str> = kinds.iter().map(|kind| kind.as_str()).collect();
            ExtensionsBuilder::new().add("x-callers", kinds).add("x-admins-only", is_for_admins)
        }
        None => ExtensionsBuilder::new().add("x-callers", vec!["anybody"]),
    };
    let mut operations = paths
        .paths
        .values_mut()
        .flat_map(|item| [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete])
        .flatten();
    if let Some(operation) = operations.find(|operation| operation.operation_id.as_deref() == Some(name)) {
        operation.extensions = Some(extensions.build());
    }
}
