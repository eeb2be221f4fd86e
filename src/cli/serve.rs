//! Running a team's server.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use ipnet::IpNet;

use super::{Command, Context, Outcome};
use crate::api::{Code, Error, Result};
use crate::model::Name;
use crate::server::team::{self, Options};

/// Run a server for a team, in the foreground
///
/// The first start makes the admin and writes their key to DIR/admin-key. The log goes to standard error, as lines of
/// JSON. SIGTERM stops it once the requests in flight are answered.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # Behind a proxy that does TLS
  aboard serve --team --public-url https://aboard.example.com --data /var/lib/aboard --admin alex

  # With its own certificate
  aboard serve --team --listen [::]:443 --public-url https://example.com --data . --tls-cert crt --tls-key key")]
pub struct Args {
    /// Serve several people. Your own local server needs no command: it starts by itself
    #[arg(long, required = true)]
    team: bool,
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7410")]
    listen: SocketAddr,
    /// The URL by which people reach it. It answers to no other host name
    #[arg(long, value_name = "URL")]
    public_url: String,
    /// The folder for its files. It is made if need be
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// A PostgreSQL database, which replicas may share. Without it: the URL in DIR/database-url, else SQLite in DIR
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// The first admin's handle. Later starts ignore it
    #[arg(long, value_name = "HANDLE")]
    admin: Option<String>,
    /// Write one more key for the longest-standing admin to DIR/admin-key, for when all are lost
    #[arg(long)]
    new_admin_key: bool,
    /// The certificate and its issuers', as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Believe the X-Forwarded-For of a proxy at this address, or in this network. Repeat it, or use commas
    #[arg(long, value_name = "ADDR|CIDR", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let one_address = |_| text.trim().parse::<IpAddr>().map(IpNet::from);
    text.trim().parse().or_else(one_address).map_err(|_| "give an address or a network, such as 10.0.0.0/8")
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let admin = self.admin.as_deref().map(Name::parse).transpose()?;
        if admin.as_deref() == Some("all") {
            return Err(Error::new(Code::InvalidName, "@all means everybody.", "Give --admin another handle."));
        }
        let options = Options {
            listen: self.listen,
            public_url: self.public_url.clone(),
            data: context.env.cwd.join(&self.data),
            database: self.database.clone(),
            admin,
            new_admin_key: self.new_admin_key,
            tls: self.tls_cert.clone().zip(self.tls_key.clone()),
            trusted_proxies: self.trusted_proxy.clone(),
        };
        team::run(options, &context.env).map(|()| Outcome::Done)
    }
}
