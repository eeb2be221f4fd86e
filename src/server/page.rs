//! Writing a page as JSON. One that is too large to hold is sent in parts, each read when the client has taken the last.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use super::request::Caller;
use crate::api::{Error, Result};
use crate::service::gate::{Admits, Admitted};
use crate::service::page::{Page, Paged};
use crate::store::Tx;

const PART_BYTES: usize = 256 * 1024;
/// The most that a page in parts holds: the items that were read at first, a part, and what the connection has queued.
const HELD_BYTES: usize = 2 << 20;

impl<A: Admits> Caller<A> {
    /// `fetch` gives an item that `list` gave only the number of. If it fails, the connection is cut.
    pub async fn read_page<P: Paged>(
        self,
        list: impl FnOnce(&mut Tx, &Admitted<A>) -> Result<Page<P>> + Clone + Send + 'static,
        fetch: impl Fn(&mut Tx, &Admitted<A>, &P, i64) -> Result<P::Item> + Clone + Send + Sync + 'static,
    ) -> Result<Response> {
        let Json(page) = self.read(list).await?;
        let (opening, closing) = round_the_list(&page.frame)?;
        let as_json = |body: Body| ([(header::CONTENT_TYPE, "application/json")], body).into_response();
        if let Some(items) = page.slots.iter().map(|slot| slot.item.as_ref()).collect::<Option<Vec<_>>>() {
            let mut json = opening;
            for (index, item) in items.into_iter().enumerate() {
                write_item(&mut json, index, item)?;
            }
            json.extend(closing);
            return Ok(as_json(json.into()));
        }

        let counted = self.holder.quota.in_flight.add(HELD_BYTES);
        let page = Arc::new(page);
        let parts = stream::try_unfold((0, counted), move |(first, counted)| {
            let caller = self.clone();
            let page = page.clone();
            let fetch = fetch.clone();
            async move {
                if first == page.slots.len() {
                    return Ok(None);
                }
                let read = move |tx: &mut Tx, call: &Admitted<A>| {
                    part(&page, first, |number| fetch(tx, call, &page.frame, number))
                };
                let Json((json, next)) = caller.read_under(caller.permit_to_read().await?, read).await?;
                Ok::<_, Error>(Some((json, (next, counted))))
            }
        });
        let whole = stream::iter([Ok(opening)]).chain(parts).chain(stream::iter([Ok(closing)]));
        Ok(as_json(Body::from_stream(whole)))
    }
}

/// The answer's JSON up to where its list's items go, and from there on.
fn round_the_list<P: Paged>(frame: &P) -> Result<(Vec<u8>, Vec<u8>)> {
    let json = serde_json::to_string(frame).map_err(Error::internal)?;
    // No string can hold this, since its quotes would be escaped.
    let start = format!("\"{}\":[", P::LIST);
    let (before, after) = json.split_once(&start).ok_or_else(|| Error::internal("the answer has no list"))?;
    Ok((format!("{before}{start}").into(), after.into()))
}

/// Some items as JSON, and the index of the one after them.
fn part<P: Paged>(
    page: &Page<P>,
    first: usize,
    mut fetch: impl FnMut(i64) -> Result<P::Item>,
) -> Result<(Vec<u8>, usize)> {
    let mut json = Vec::new();
    let mut index = first;
    while let Some(slot) = page.slots.get(index).filter(|_| json.len() < PART_BYTES) {
        match &slot.item {
            Some(item) => write_item(&mut json, index, item)?,
            None => write_item(&mut json, index, &fetch(slot.number)?)?,
        }
        index += 1;
    }
    Ok((json, index))
}

fn write_item(json: &mut Vec<u8>, index: usize, item: &impl serde::Serialize) -> Result<()> {
    if index > 0 {
        json.push(b',');
    }
    serde_json::to_writer(json, item).map_err(Error::internal)
}
