//! The variables that say how other machines are reached: through which proxy, and trusting which authorities.

use std::path::PathBuf;

use super::Env;

/// The first that is set counts, as in curl. `http_proxy` is not among them, since plain HTTP never leaves loopback.
pub const PROXY_VARIABLES: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
pub const NO_PROXY_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];
const CERTIFICATE_FILE: &str = "SSL_CERT_FILE";
const CERTIFICATE_FOLDERS: &str = "SSL_CERT_DIR";

pub fn variable_names() -> impl Iterator<Item = &'static str> {
    PROXY_VARIABLES.into_iter().chain(NO_PROXY_VARIABLES).chain([CERTIFICATE_FILE, CERTIFICATE_FOLDERS])
}

pub fn certificate_file(env: &Env) -> Option<PathBuf> {
    env.var(CERTIFICATE_FILE).map(|path| env.cwd.join(path.trim()))
}

pub fn certificate_folders(env: &Env) -> Vec<PathBuf> {
    let listed = env.var(CERTIFICATE_FOLDERS).unwrap_or_default().split(':').map(str::trim);
    listed.filter(|path| !path.is_empty()).map(|path| env.cwd.join(path)).collect()
}

/// All that are set, for a process that is to reach what this one does. Paths are absolute, since it runs elsewhere.
pub fn variables(env: &Env) -> Vec<(&'static str, String)> {
    let of_proxies = PROXY_VARIABLES.into_iter().chain(NO_PROXY_VARIABLES);
    let mut variables: Vec<_> = of_proxies.filter_map(|name| Some((name, env.var(name)?.trim().to_owned()))).collect();
    if let Some(file) = certificate_file(env) {
        variables.push((CERTIFICATE_FILE, file.display().to_string()));
    }
    let folders: Vec<String> = certificate_folders(env).iter().map(|path| path.display().to_string()).collect();
    if !folders.is_empty() {
        variables.push((CERTIFICATE_FOLDERS, folders.join(":")));
    }
    variables
}
