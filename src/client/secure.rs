//! TLS as a step of a connection. ureq has such a step, but it cannot be given our way of checking certificates.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustls::pki_types::ServerName;
use rustls::{CertificateError, ClientConfig, ClientConnection, StreamOwned};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport, TransportAdapter,
};

use super::Obstacle;
use crate::api::{Code, Error};
use crate::tls::{self, Authorities, CertificateCheck};

/// Makes each new connection to an `https` address a [`Secured`] one.
#[derive(Debug)]
pub struct Securing {
    /// The files and folders of the authorities that are trusted beside the system's.
    authorities: Vec<PathBuf>,
    config: OnceLock<Result<Arc<ClientConfig>, rustls::Error>>,
}

impl Securing {
    pub fn trusting(authorities: Vec<PathBuf>) -> Securing {
        Securing { authorities, config: OnceLock::new() }
    }

    fn config(&self) -> Result<Arc<ClientConfig>, rustls::Error> {
        let read = || {
            let named = self.authorities.iter().flat_map(|path| tls::read_certificates(path)).collect();
            let authorities = Authorities { named, includes_system: true };
            tls::client_config(CertificateCheck::IssuerAndName, authorities).map(Arc::new)
        };
        self.config.get_or_init(read).clone()
    }

    fn explain(&self, refusal: &CertificateError) -> Error {
        use CertificateError::*;
        let (why, hint) = match refusal {
            UnknownIssuer => ("it is from no authority that is trusted here".to_owned(), self.how_to_trust()),
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => (
                "it has expired, or is not valid yet".to_owned(),
                "Check this machine's clock, or have the certificate renewed.".to_owned(),
            ),
            NotValidForName | NotValidForNameContext { .. } => (
                "it is for another host".to_owned(),
                "Use the name that is in the certificate, or have one made for this name.".to_owned(),
            ),
            other => (other.to_string(), "Ask whoever runs it for another certificate.".to_owned()),
        };
        Error::new(Code::CertificateRefused, format!("The certificate is refused: {why}."), hint)
    }

    fn how_to_trust(&self) -> String {
        let Some(path) = self.authorities.last() else {
            return "If it is self-signed or your team has its own authority, name that PEM file in SSL_CERT_FILE and run \
                    `aboard login` again."
                .to_owned();
        };
        if tls::read_certificates(path).is_empty() {
            return format!("No PEM certificate can be read from {}. Correct SSL_CERT_FILE.", path.display());
        }
        format!("{} holds neither it nor its authority. Name the right file in SSL_CERT_FILE.", path.display())
    }
}

impl<T: Transport> Connector<T> for Securing {
    type Out = Box<dyn Transport>;

    fn connect(&self, details: &ConnectionDetails, connected: Option<T>) -> Result<Option<Self::Out>, ureq::Error> {
        let Some(transport) = connected.map(Transport::boxed) else { return Ok(None) };
        if !details.needs_tls() {
            return Ok(Some(transport));
        }
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let name = ServerName::try_from(host).map_err(|_| ureq::Error::Tls("the host's name is not valid"))?;
        let mut session = ClientConnection::new(self.config()?, name)?;
        let mut socket = TransportAdapter::new(transport, details.current_time.clone());
        socket.set_timeout(details.timeout);
        if let Err(cause) = session.complete_io(&mut socket) {
            return Err(match tls::refusal(&cause) {
                Some(refusal) => Obstacle { error: self.explain(refusal), is_lasting: true }.into(),
                None if is_not_tls(&cause) => {
                    let message = "That address does not speak HTTPS.";
                    let hint = "Check its port. For a server on this machine that has no certificate, write http://.";
                    Obstacle { error: Error::new(Code::ServerUnreachable, message, hint), is_lasting: true }.into()
                }
                None => cause.into(),
            });
        }
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Box::new(Secured { stream: StreamOwned::new(session, socket), buffers })))
    }
}

struct Secured {
    stream: StreamOwned<ClientConnection, TransportAdapter>,
    buffers: LazyBuffers,
}

impl std::fmt::Debug for Secured {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Secured").field(&self.stream.sock.inner()).finish()
    }
}

impl Transport for Secured {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..amount])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

/// What a server of plain HTTP answers to a handshake is no TLS record.
fn is_not_tls(cause: &std::io::Error) -> bool {
    let of_tls = cause.get_ref().and_then(|inner| inner.downcast_ref());
    matches!(of_tls, Some(rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType)))
}
