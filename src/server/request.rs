//! Reads a request, and runs its use case as its caller. Every refusal leaves here in our one shape.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use super::App;
use super::browser::PageOrigin;
use super::hub::Subscription;
use super::quota::{Counted, Quota, SMALLEST_COUNTED};
use crate::api::{BORROWED_HEADER, Code, DEVICE_ROUTES, EPOCH_HEADER, Error, Failure, MAX_DIFF, Result, StreamFilter};
use crate::home;
use crate::model::{Invalid, Name};
use crate::service::gate::{Admits, Admitted, AnyMember};
use crate::service::replay::{self, IdempotencyKey};
use crate::service::stream::{self, Listener};
use crate::service::{Call, Settings, access, device, retirement};
use crate::store::{Lane, Tx};

/// Enough for the longest message with every character escaped.
const MAX_REQUEST: usize = 512 * 1024;
/// Enough for the longest diff with every character escaped.
const MAX_DIFF_REQUEST: usize = 7 * MAX_DIFF;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_KEY: usize = 200;

pub type Answer<T> = Result<Json<T>>;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        if status.is_server_error() {
            tracing::error!("{self}");
        }
        let challenge = (self.code == Code::Unauthorized).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, Extension(self.code), Json(Failure { error: self })).into_response()
    }
}

/// Whoever sent a request. Its credential is checked against the gate `A` in the same transaction as its work.
#[derive(Clone)]
pub struct Caller<A> {
    pub app: Arc<App>,
    pub holder: Holder,
    proof: Proof<A>,
    /// The board that the request's path names.
    board: Option<Name>,
    /// The request's body counts against the quota until its write is done, even if the client has hung up.
    counted_body: Option<Arc<Counted>>,
}

/// Whose a credential is. This decides only whose share of the server a request uses, and never what it may do.
#[derive(Clone)]
pub struct Holder {
    pub quota: Arc<Quota>,
    /// An agent's board.
    board: Option<Name>,
}

/// What a request shows in order to be let in.
#[derive(Clone)]
struct Proof<A> {
    /// A key, a token, a device's credential, or both halves of a browser's session.
    bearer: String,
    epoch: Option<HeaderValue>,
    borrower: Option<String>,
    settings: Arc<Settings>,
    gate: PhantomData<A>,
}

impl<A: Admits> FromRequestParts<Arc<App>> for Caller<A> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Caller<A>> {
        let message = "This needs the header Authorization: Bearer KEY.";
        let missing = || Error::new(Code::Unauthorized, message, "aboard keys create NAME");
        let bearer = credential(app, &parts.uri, &parts.headers).ok_or_else(missing)?;
        if self::bearer(&parts.headers).is_none() {
            PageOrigin::of(app, &parts.headers).check(&parts.method, &parts.headers)?;
        }
        let epoch = parts.headers.get(EPOCH_HEADER).cloned();
        let as_text = |value: &HeaderValue| value.to_str().unwrap_or_default().chars().take(MAX_KEY).collect();
        let borrower = parts.headers.get(BORROWED_HEADER).map(as_text);
        let proof = Proof { bearer, epoch, borrower, settings: app.settings.clone(), gate: PhantomData };
        let holder = proof.holder(app).await?;
        holder.quota.check_in_flight()?;
        let in_path = parts.uri.path().strip_prefix("/v1/boards/").and_then(|rest| rest.split('/').next());
        let board = in_path.and_then(|name| Name::parse(name).ok());
        Ok(Caller { app: app.clone(), holder, proof, board, counted_body: None })
    }
}

/// What a request is authenticated by, if it bears anything.
pub fn credential(app: &App, uri: &Uri, headers: &HeaderMap) -> Option<String> {
    if uri.path().starts_with(DEVICE_ROUTES) {
        return bearer(headers).map(device::credential);
    }
    bearer(headers).map(str::to_owned).or_else(|| PageOrigin::of(app, headers).credential(headers))
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, bearer) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| bearer.trim())
}

impl<A: Admits> Proof<A> {
    /// Checks a credential that has not been seen to work, on a reader. So a wrong one never has its request's body
    /// read, and never takes a place in the queue of writes.
    async fn holder(&self, app: &Arc<App>) -> Result<Holder> {
        if let Some(holder) = app.guesses.holder_of(&self.bearer) {
            return Ok(holder);
        }
        let whose = self.authenticated(|tx, call| Ok((call.caller.person.id, access::own_board(tx, call)?)));
        let (person, board) = app.read(whose).await?;
        let holder = Holder { quota: app.quotas.of(person), board };
        app.guesses.note_that_it_works(&self.bearer, holder.clone());
        Ok(holder)
    }

    /// Wraps `work` so that it first checks the caller's credential and epoch, in the same transaction.
    fn authenticated<T, Work>(&self, work: Work) -> impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + use<A, T, Work>
    where
        Work: FnOnce(&mut Tx, &Admitted<A>) -> Result<T> + Clone + Send,
    {
        let Proof { bearer, epoch, borrower, settings, .. } = self.clone();
        let entropy = home::nonce();
        move |tx| {
            let now = home::now();
            let call = Call { caller: access::authenticate(tx, &bearer, now)?, now, settings, entropy, borrower };
            let call = call.admit()?;
            if let Some(epoch) = epoch
                && epoch != crate::store::epoch(tx)?
            {
                let message = "The database has been restored, so numbers from before mean other things now.";
                return Err(Error::new(Code::EpochChanged, message, "Open the stream again, and fetch what you need."));
            }
            work(tx, &call)
        }
    }
}

impl<A: Admits> Caller<A> {
    pub fn bearer(&self) -> String {
        self.proof.bearer.clone()
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx, &Admitted<A>) -> Result<T> + Clone + Send + 'static,
    ) -> Answer<T> {
        let permit = self.permit_to_read().await?;
        // Again, since the reads that were ahead of this one have their answers by now.
        self.holder.quota.check_in_flight()?;
        self.read_under(permit, work).await
    }

    pub(super) async fn permit_to_read(&self) -> Result<OwnedSemaphorePermit> {
        self.holder.quota.reads.clone().acquire_owned().await.map_err(Error::internal)
    }

    pub(super) async fn read_under<T: Send + 'static>(
        &self,
        permit: OwnedSemaphorePermit,
        work: impl FnOnce(&mut Tx, &Admitted<A>) -> Result<T> + Clone + Send + 'static,
    ) -> Answer<T> {
        let work = self.proof.authenticated(work);
        let read = move |tx: &mut Tx| {
            let _kept_until_done = permit;
            work(tx)
        };
        self.app.read(read).await.map(Json)
    }

    /// For a write that is harmless to repeat, and so needs no idempotency key.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx, &Admitted<A>) -> Result<T> + Clone + Send + 'static,
    ) -> Answer<T> {
        let work = self.proof.authenticated(work);
        let counted_body = self.counted_body.clone();
        let write = move |tx: &mut Tx| {
            let _kept_until_done = counted_body;
            work(tx)
        };
        let board = self.holder.board.clone().or_else(|| self.board.clone());
        self.app.write(board.map_or(Lane::Person(self.holder.quota.person), Lane::Board), write).await.map(Json)
    }

    pub async fn subscribe(&self, follow: StreamFilter) -> Result<Subscription> {
        let board = follow.board.clone();
        let Json(listener) = self.read(move |tx, call| stream::listener(tx, call, board.as_ref())).await?;
        self.subscribe_as(listener, follow).await
    }

    pub async fn subscribe_as(&self, listener: Listener, follow: StreamFilter) -> Result<Subscription> {
        let subscription = self.app.hub.subscribe(listener, self.bearer(), self.holder.quota.clone(), follow)?;
        // The credential is checked again: had it been revoked just before the subscription, nothing would end that.
        let Json(()) = self.read(|_, _| Ok(())).await?;
        Ok(subscription)
    }
}

impl Caller<AnyMember> {
    /// Keeps an agent that only reads from being retired. If that fails, its next look will do it.
    pub async fn note_use(&self) {
        if let Ok(Json(true)) = self.read(retirement::is_callers_use_to_be_noted).await {
            let _ = self.write(retirement::note_callers_use).await;
        }
    }
}

/// A request to change something, with its JSON body.
pub struct Write<A, B> {
    pub caller: Caller<A>,
    pub idempotency: Option<IdempotencyKey>,
    pub body: B,
}

/// The body of a request that needs none.
pub type NoBody = serde::de::IgnoredAny;

impl<A: Admits, B: DeserializeOwned> FromRequest<Arc<App>> for Write<A, B> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Write<A, B>> {
        let (mut parts, body) = request.into_parts();
        let mut caller = Caller::from_request_parts(&mut parts, app).await?;
        let size = body.size_hint().exact().map_or(usize::MAX, |size| size as usize);
        let counted_body = caller.holder.quota.in_flight.add(size.clamp(SMALLEST_COUNTED, body_limit(&parts)));
        caller.counted_body = Some(Arc::new(counted_body));
        let (body, json) = read_json(&parts, body).await?;
        let route = format!("{} {}", parts.method, parts.uri.path());
        let idempotency = idempotency_key(&parts.headers)?.map(|key| IdempotencyKey::new(key, &route, &json));
        Ok(Write { caller, idempotency, body })
    }
}

/// The JSON body of a request that needs no credential.
pub struct Anonymous<B>(pub B);

impl<B: DeserializeOwned, S: Send + Sync> FromRequest<S> for Anonymous<B> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Anonymous<B>> {
        let (parts, body) = request.into_parts();
        read_json(&parts, body).await.map(|(body, _)| Anonymous(body))
    }
}

fn body_limit(parts: &Parts) -> usize {
    if parts.uri.path().ends_with("/diff") { MAX_DIFF_REQUEST } else { MAX_REQUEST }
}

/// Returns the parsed body, and the bytes that it was parsed from.
async fn read_json<B: DeserializeOwned>(parts: &Parts, body: Body) -> Result<(B, Bytes)> {
    let limit = body_limit(parts);
    let too_large = |_| {
        if parts.uri.path().ends_with("/messages") {
            return Invalid::BodyTooLong.into();
        }
        let message = format!("A request holds at most {} KiB.", limit / 1024);
        Error::new(Code::RequestTooLarge, message, "Send less.")
    };
    let too_slow = |_| Error::new(Code::RequestTimeout, "The request's body did not arrive in time.", "Send it again.");
    let bytes = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, limit)).await;
    let bytes = bytes.map_err(too_slow)?.map_err(too_large)?;
    let json = bytes.slice_ref(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii());
    let body = serde_json::from_slice(if json.is_empty() { b"{}" } else { &json }).map_err(json_refusal)?;
    Ok((body, json))
}

/// A position helps whoever wrote broken JSON. A wrong value may come from a form, whose user never saw the JSON.
fn json_refusal(cause: serde_json::Error) -> Error {
    if !cause.is_data() {
        return Error::invalid(format!("The request is not valid JSON: {cause}."));
    }
    let position = format!(" at line {} column {}", cause.line(), cause.column());
    value_refusal(cause.to_string().trim_end_matches(&position))
}

/// Newer clients tell that this server is too old by how this refusal begins: see `client::handshake`.
fn value_refusal(why: &str) -> Error {
    Error::invalid(format!("Part of the request cannot be used: {}.", why.trim_end_matches('.')))
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>> {
    let Some(value) = headers.get("idempotency-key") else { return Ok(None) };
    let key = value.to_str().ok().filter(|key| (1..=MAX_KEY).contains(&key.len()));
    key.map(|key| Some(key.to_owned()))
        .ok_or_else(|| Error::invalid(format!("An Idempotency-Key is 1 to {MAX_KEY} ASCII characters.")))
}

impl<A: Admits, B: Clone + Send + 'static> Write<A, B> {
    /// Makes the change once, however often its key is sent, and stores the reply for a retry.
    pub async fn once<T>(
        self,
        act: impl FnOnce(&mut Tx, &Admitted<A>, B) -> Result<T> + Clone + Send + 'static,
    ) -> Answer<T>
    where
        T: Serialize + DeserializeOwned + Send + 'static,
    {
        self.once_then(act, |_, _, reply| Ok(reply)).await
    }

    /// For a reply that holds a message body: what `act` gives is stored, and `show` makes the reply from it.
    pub async fn once_then<S: Serialize + DeserializeOwned, T: Send + 'static>(
        self,
        act: impl FnOnce(&mut Tx, &Admitted<A>, B) -> Result<S> + Clone + Send + 'static,
        show: impl FnOnce(&mut Tx, &Admitted<A>, S) -> Result<T> + Clone + Send + 'static,
    ) -> Answer<T> {
        let Write { caller, idempotency, body } = self;
        let work = move |tx: &mut Tx, call: &Admitted<A>| {
            let stored = replay::once(tx, call, idempotency.as_ref(), |tx| act(tx, call, body))?;
            show(tx, call, stored)
        };
        caller.write(work).await
    }
}

/// As axum's `Path`, with a refusal in our shape.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Path<T>> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Path(path.0))
            .map_err(|rejection| value_refusal(rejection.body_text().trim_start_matches("Invalid URL: ")))
    }
}

/// As axum's `Query`, with a refusal in our shape.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Query<T>> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Query(query.0)).map_err(|rejection| {
            value_refusal(rejection.body_text().trim_start_matches("Failed to deserialize query string: "))
        })
    }
}
