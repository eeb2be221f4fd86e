//! One session with PostgreSQL, used as if it blocked.
//!
//! A round trip costs more than most of our statements do. So one whose result nobody reads is held back, and goes out
//! together with the next that somebody waits for.

use std::future::poll_fn;
use std::io::Cursor;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join, join_all};
use futures_util::{SinkExt, TryStreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{AsyncMessage, Client, Connection, Error, SimpleQueryMessage, Socket, Statement};

use crate::api;
use crate::store::sql::{EachRow, OwnedValue, Value};

/// A statement is sent when its future is first polled, and `join_all` polls up to 30 strictly in order.
const MOST_UNSENT: usize = 30;
/// For telling PostgreSQL that the session is over.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Session {
    // Dropped before the driver, which then says goodbye.
    client: Client,
    driver: Driver,
    unsent: Vec<(Statement, Vec<OwnedValue>)>,
    notified: Arc<Notify>,
}

/// Reads and writes the socket, for as long as somebody waits on the runtime.
struct Driver {
    runtime: Runtime,
    task: JoinHandle<()>,
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(async { tokio::time::timeout(GOODBYE_TIMEOUT, &mut self.task).await });
    }
}

impl Session {
    pub fn new<Tls>(runtime: Runtime, client: Client, mut socket: Connection<Socket, Tls>) -> Session
    where
        Tls: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let notified = Arc::new(Notify::new());
        let notify = notified.clone();
        let task = runtime.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(_) = message {
                    notify.notify_one();
                }
            }
            // Whoever waits for a notification finds out that the session has ended.
            notify.notify_one();
        });
        Session { client, driver: Driver { runtime, task }, unsent: Vec::new(), notified }
    }

    /// Sends what was held back and then `request`, and waits for all of it. The error is that of the first to fail.
    fn round_trip<T>(&mut self, request: impl AsyncFnOnce(&Client) -> Result<T, Error>) -> Result<T, Error> {
        let unsent = std::mem::take(&mut self.unsent);
        let client = &self.client;
        let earlier = join_all(unsent.iter().map(async |(statement, values)| {
            let values: Vec<Value> = values.iter().map(OwnedValue::borrow).collect();
            client.execute_raw(statement, values.iter().map(as_parameter)).await
        }));
        let (earlier, last) = self.driver.runtime.block_on(join(earlier, request(client)));
        earlier.into_iter().find_map(Result::err).map_or(last, Err)
    }

    pub fn send_later(&mut self, statement: Statement, values: &[Value]) -> Result<(), Error> {
        self.unsent.push((statement, values.iter().copied().map(Value::to_owned).collect()));
        if self.unsent.len() == MOST_UNSENT { self.round_trip(async |_| Ok(())) } else { Ok(()) }
    }

    pub fn forget_unsent(&mut self) {
        self.unsent.clear();
    }

    pub fn prepare(&mut self, sql: &str, types: &[Type]) -> Result<Statement, Error> {
        self.round_trip(async |client| client.prepare_typed(sql, types).await)
    }

    /// Gives the number of rows changed. The inner error is from `each_row`.
    pub fn query(
        &mut self,
        statement: &Statement,
        values: &[Value],
        each_row: EachRow,
    ) -> Result<api::Result<u64>, Error> {
        self.round_trip(async |client| {
            let mut rows = pin!(client.query_raw(statement, values.iter().map(as_parameter)).await?);
            while let Some(row) = rows.try_next().await? {
                if let Err(error) = each_row(&row) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(rows.rows_affected().unwrap_or_default()))
        })
    }

    /// Runs statements that have no parameters, and gives the first value of the last row that they return.
    pub fn script(&mut self, sql: &str) -> Result<Option<String>, Error> {
        let messages = self.round_trip(async |client| client.simple_query(sql).await)?;
        Ok(messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        }))
    }

    /// Runs a `COPY … FROM STDIN`.
    pub fn copy_in(&mut self, sql: &str, data: String) -> Result<(), Error> {
        self.round_trip(async |client| {
            let mut sink = pin!(client.copy_in(sql).await?);
            sink.send(Cursor::new(data)).await?;
            sink.finish().await.map(drop)
        })
    }

    /// Returns at once if any came since the last call.
    pub fn wait_for_notification(&mut self, timeout: Duration) {
        let _ = self.driver.runtime.block_on(async { tokio::time::timeout(timeout, self.notified.notified()).await });
    }
}

fn as_parameter<'a>(value: &'a Value) -> &'a dyn ToSql {
    match value {
        Value::Null => &None::<&str>,
        Value::Int(number) => number,
        Value::Text(text) => text,
    }
}
