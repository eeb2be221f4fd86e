//! Connections: accepting them, TLS, and how long a slow or silent peer may hold one.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

/// For the TLS handshake and the first request's headers together.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Until the next request's headers. Longer than the minute for which proxies keep an idle connection, so that they
/// close it first and never send a request down one that we are closing.
const KEEP_ALIVE: Duration = Duration::from_secs(75);
/// A peer that takes nothing of what waits for it, for this long, is cut off.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// How much of an answer a connection queues beyond what the system has taken.
const MAX_BUFFER_BYTES: usize = 128 * 1024;
const MAX_HEADER_BYTES: usize = 64 * 1024;

/// Never returns. When it is dropped the port closes, and the open connections carry on.
pub async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, router: Router, open: &GracefulShutdown) {
    loop {
        let (socket, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(cause) if matches!(cause.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => continue,
            Err(cause) => {
                // Most likely there are too many open files, and trying again at once would only spin.
                tracing::error!("cannot accept a connection: {cause}");
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
        };
        let _ = socket.set_nodelay(true);
        let mut socket = TimeoutWriter::new(socket);
        socket.set_timeout(Some(WRITE_TIMEOUT));
        let socket = Box::pin(socket);
        let tls = tls.clone();
        let router = router.clone();
        let watcher = open.watcher();
        let deadline = Instant::now() + FIRST_REQUEST_TIMEOUT;
        tokio::spawn(async move {
            let Some(tls) = tls else { return serve_connection(socket, peer, router, watcher, deadline).await };
            if let Ok(Ok(secured)) = timeout_at(deadline, tls.accept(socket)).await {
                serve_connection(secured, peer, router, watcher, deadline).await;
            }
        });
    }
}

async fn serve_connection<S>(
    socket: S,
    peer: SocketAddr,
    router: Router,
    watcher: Watcher,
    first_request_deadline: Instant,
) where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let router = TowerToHyperService::new(router);
    let asked = Arc::new(Notify::new());
    let first_request = asked.clone();
    let service = service_fn(move |mut request: hyper::Request<_>| {
        asked.notify_one();
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(KEEP_ALIVE)
        .max_header_size(MAX_HEADER_BYTES)
        .max_buf_size(MAX_BUFFER_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    tokio::select! {
        _ = watcher.watch(connection) => {}
        Err(_) = timeout_at(first_request_deadline, first_request.notified()) => {}
    }
}
