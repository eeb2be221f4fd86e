//! The board view's files, which are built into the binary from `ui/dist`.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::Compression;
use flate2::read::GzEncoder;

use super::App;
use crate::model::chain::sha256;

/// Nothing inline, nothing from elsewhere, and no way to turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

struct Asset {
    path: &'static str,
    kind: &'static str,
    bytes: &'static [u8],
    /// Made when it is first asked for, since most servers are started for agents alone.
    packed: OnceLock<Packed>,
}

struct Packed {
    tag: String,
    gzipped: Vec<u8>,
}

macro_rules! asset {
    ($path:literal, $file:literal, $kind:literal) => {
        Asset {
            path: $path,
            kind: $kind,
            bytes: include_bytes!(concat!("../../ui/dist/", $file)),
            packed: OnceLock::new(),
        }
    };
}

static ASSETS: [Asset; 8] = [
    asset!("/", "index.html", "text/html; charset=utf-8"),
    asset!("/assets/app.js", "app.js", "text/javascript; charset=utf-8"),
    asset!("/assets/highlight.js", "highlight.js", "text/javascript; charset=utf-8"),
    asset!("/assets/layout.js", "layout.js", "text/javascript; charset=utf-8"),
    asset!("/assets/app.css", "app.css", "text/css; charset=utf-8"),
    asset!("/assets/icon.svg", "icon.svg", "image/svg+xml"),
    asset!("/assets/inter.woff2", "inter.woff2", "font/woff2"),
    asset!("/assets/licenses.txt", "licenses.txt", "text/plain; charset=utf-8"),
];

pub fn routes() -> Router<Arc<App>> {
    let mut router = Router::new();
    for asset in &ASSETS {
        router = router.route(asset.path, get(async move |headers: HeaderMap| asset.answer(&headers)));
    }
    router
}

/// The view's one page, for an address other than `/`. None unless the request asks for HTML, as a browser does.
pub fn page_for_browser(request: &HeaderMap) -> Option<Response> {
    let wants_html = listed(request, header::ACCEPT).any(|kind| kind.starts_with("text/html"));
    let page = ASSETS.iter().find(|asset| asset.path == "/")?;
    wants_html.then(|| page.answer(request))
}

/// The items of a header that holds a comma-separated list.
fn listed(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(','))
        .map(str::trim)
}

fn takes_gzip(headers: &HeaderMap) -> bool {
    listed(headers, header::ACCEPT_ENCODING).any(|entry| {
        let (coding, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
        coding.trim().eq_ignore_ascii_case("gzip") && weight.contains(|digit| ('1'..='9').contains(&digit))
    })
}

impl Asset {
    fn answer(&'static self, request: &HeaderMap) -> Response {
        let Packed { tag, gzipped } = self.packed.get_or_init(|| {
            let mut gzipped = Vec::new();
            GzEncoder::new(self.bytes, Compression::default()).read_to_end(&mut gzipped).expect("memory can be read");
            Packed { tag: format!("W/\"{}\"", &sha256(self.bytes)[..32]), gzipped }
        });
        let headers = [
            (header::CONTENT_TYPE, self.kind),
            // Kept, but checked each time, so that an upgrade shows at the next load.
            (header::CACHE_CONTROL, "no-cache"),
            (header::ETAG, tag),
            (header::VARY, "Accept-Encoding"),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "same-origin"),
        ];
        if listed(request, header::IF_NONE_MATCH).any(|known| known == tag) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else if takes_gzip(request) && gzipped.len() < self.bytes.len() {
            (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped.as_slice()).into_response()
        } else {
            (headers, self.bytes).into_response()
        }
    }
}
