//! GitHub's releases API, at the address that this program was built with.

use std::time::Duration;

use serde::Deserialize;
use ureq::http::Response;
use url::Url;

use super::{invalid_release, platform};
use crate::api::{Code, Error, Result};
use crate::client::{self, Obstacle};
use crate::harness::executable::Version;
use crate::home::Env;
use crate::home::servers::{Origin, TeamServer};
use crate::model::chain::sha256;

/// Such as `https://api.github.com/repos/OWNER/REPO`. No variable overrides it later, so nobody can be talked into
/// installing another's program.
const REPOSITORY: Option<&str> = option_env!("ABOARD_RELEASES_URL");
const SUMS: &str = "SHA256SUMS";
const MAX_REDIRECTS: u32 = 5;

#[derive(Clone, Copy)]
struct Limit {
    bytes: u64,
    time: Duration,
}

const TEXT: Limit = Limit { bytes: 1 << 20, time: Duration::from_secs(15) };
const ARCHIVE: Limit = Limit { bytes: 200 << 20, time: Duration::from_mins(10) };

pub struct Source {
    repository: &'static str,
    origin: Origin,
    env: Env,
}

pub struct Release {
    pub version: Version,
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
struct Published {
    tag_name: String,
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    name: String,
    browser_download_url: String,
}

impl Source {
    pub fn repository() -> Option<&'static str> {
        REPOSITORY.map(|url| url.trim().trim_end_matches('/')).filter(|url| !url.is_empty())
    }

    pub fn open(env: &Env) -> Result<Source> {
        let repository = Source::repository().ok_or_else(|| {
            let message = "This aboard was built with no address for releases, so it cannot look for a newer one.";
            Error::new(Code::NoReleaseSource, message, "Install the newer one as you did this one: make install")
        })?;
        Ok(Source { repository, origin: Origin::parse(repository)?, env: env.clone() })
    }

    /// The latest release that is neither a draft nor a pre-release. None if there is none.
    pub fn latest(&self) -> Result<Option<Release>> {
        let Some(body) = self.get(&format!("{}/releases/latest", self.repository), TEXT)? else { return Ok(None) };
        let Published { tag_name, assets } = serde_json::from_slice(&body)
            .map_err(|_| invalid_release("The answer is not that of GitHub's releases API"))?;
        let version =
            Version::parse(&tag_name).ok_or_else(|| invalid_release(format!("The tag {tag_name:?} is no version")))?;
        Ok(Some(Release { version, assets }))
    }

    /// This platform's archive, once it matches its checksum.
    pub fn download(&self, release: &Release) -> Result<Vec<u8>> {
        let name = format!("aboard-{}.tar.gz", platform());
        let fetch = |name: &str, limit| {
            let asset = release.assets.iter().find(|asset| asset.name == name);
            let bytes = asset.map(|asset| self.get(&asset.browser_download_url, limit)).transpose()?.flatten();
            bytes.ok_or_else(|| invalid_release(format!("Release {} has no {name}", release.version)))
        };
        let sums = fetch(SUMS, TEXT)?;
        let archive = fetch(&name, ARCHIVE)?;
        let digest = sha256(&archive);
        // `sha256sum` puts a star before the name of a file that it read as binary.
        let lists_this_digest = |line: &str| {
            line.split_once(' ').is_some_and(|(sum, file)| {
                sum.eq_ignore_ascii_case(&digest) && file.trim().trim_start_matches('*') == name
            })
        };
        if !String::from_utf8_lossy(&sums).trim_start_matches('\u{feff}').lines().any(lists_this_digest) {
            return Err(invalid_release(format!("{name} does not match its checksum in {SUMS}")));
        }
        Ok(archive)
    }

    /// None for a 404. The request carries no credential, so it may follow a redirect to the host of GitHub's files.
    fn get(&self, url: &str, limit: Limit) -> Result<Option<Vec<u8>>> {
        let failed = |why: String| {
            let message = format!("Could not fetch {url}: {why}. Nothing was changed.");
            Error::new(Code::ReleaseUnreachable, message, "Try again later: aboard upgrade")
        };
        let mut response = self.follow_redirects(url, limit).map_err(failed)?;
        match response.status().as_u16() {
            200 => {
                let body = response.body_mut().with_config().limit(limit.bytes).read_to_vec();
                body.map(Some).map_err(|cause| failed(cause.to_string()))
            }
            404 => Ok(None),
            403 | 429 => Err(failed("it was refused, as when the rate limit has been reached".into())),
            status => Err(failed(format!("the answer was {status}"))),
        }
    }

    /// Each host gets a connection of its own, since `NO_PROXY` may name one of them and not the next.
    fn follow_redirects(&self, url: &str, limit: Limit) -> Result<Response<ureq::Body>, String> {
        let mut url = Url::parse(url).map_err(|cause| cause.to_string())?;
        for _ in 0..=MAX_REDIRECTS {
            let origin = Origin::parse(url.as_str()).ok().filter(|it| it.is_https() || !self.origin.is_https());
            let at = TeamServer::at(origin.ok_or("it leads to an address that is not HTTPS")?, &self.env);
            let request = client::connection(&at, &self.env).get(url.as_str());
            let request = request.header("X-GitHub-Api-Version", "2022-11-28").config();
            let response = request.timeout_global(Some(limit.time)).build().call().map_err(|cause| describe(&cause))?;
            let location = response.headers().get("location").and_then(|location| location.to_str().ok());
            match location.filter(|_| response.status().is_redirection()) {
                Some(location) => url = url.join(location).map_err(|cause| cause.to_string())?,
                None => return Ok(response),
            }
        }
        Err("it redirects too often".to_owned())
    }
}

fn describe(cause: &ureq::Error) -> String {
    match Obstacle::behind(cause) {
        Some(obstacle) => obstacle.error.message.trim_end_matches('.').to_owned(),
        None => cause.to_string(),
    }
}
