//! A forward proxy on loopback that speaks CONNECT and SOCKS5. Whatever host is asked for, it connects to loopback.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// As it stands in a URL.
pub const LOGIN: &str = "ann:open%40sesame";
const BASIC_LOGIN: &str = "Proxy-Authorization: Basic YW5uOm9wZW5Ac2VzYW1l\r\n";

pub struct Proxy {
    pub address: SocketAddr,
    /// The host of each tunnel that was opened.
    hosts: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn start() -> Proxy {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Proxy { address: listener.local_addr().unwrap(), hosts: Arc::default() };
        let hosts = Arc::downgrade(&proxy.hosts);
        thread::spawn(move || {
            for (client, hosts) in listener.incoming().flatten().map_while(|client| Some((client, hosts.upgrade()?))) {
                thread::spawn(move || serve(client, &hosts));
            }
        });
        proxy
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{LOGIN}@{}", self.address)
    }

    pub fn hosts(&self) -> Vec<String> {
        self.hosts.lock().unwrap().clone()
    }
}

fn serve(mut client: TcpStream, hosts: &Mutex<Vec<String>>) -> io::Result<()> {
    let is_socks = take(&mut client, 1)? == [5];
    let asked = if is_socks { read_socks(&mut client)? } else { read_connect(&mut client)? };
    let Some((host, port)) = asked else { return Ok(()) };
    hosts.lock().unwrap().push(host);
    let server = TcpStream::connect(("127.0.0.1", port))?;
    client.write_all(if is_socks { &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0] } else { b"HTTP/1.1 200 OK\r\n\r\n" })?;
    thread::scope(|scope| {
        for (mut from, mut to) in [(&client, &server), (&server, &client)] {
            scope.spawn(move || {
                let _ = io::copy(&mut from, &mut to);
                let _ = to.shutdown(Shutdown::Both);
            });
        }
    });
    Ok(())
}

fn take(client: &mut TcpStream, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    client.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// A length of one byte, and that many bytes.
fn take_counted(client: &mut TcpStream) -> io::Result<String> {
    let length = take(client, 1)?[0];
    Ok(String::from_utf8_lossy(&take(client, length.into())?).into_owned())
}

/// The host and port, or None once a wrong password has been refused.
fn read_connect(client: &mut TcpStream) -> io::Result<Option<(String, u16)>> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(take(client, 1)?[0].into());
    }
    if !head.contains(BASIC_LOGIN) {
        client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")?;
        return Ok(None);
    }
    let (host, port) = head.split(' ').nth(1).unwrap().rsplit_once(':').unwrap();
    Ok(Some((host.to_owned(), port.parse().unwrap())))
}

/// RFC 1928, with the password of RFC 1929.
fn read_socks(client: &mut TcpStream) -> io::Result<Option<(String, u16)>> {
    let _methods = take_counted(client)?;
    client.write_all(&[5, 2])?;
    let _version = take(client, 1)?;
    let is_known = [take_counted(client)?, take_counted(client)?] == ["ann", "open@sesame"];
    client.write_all(&[1, u8::from(!is_known)])?;
    if !is_known {
        return Ok(None);
    }
    assert_eq!(take(client, 4)?, [5, 1, 0, 3], "it should be asked to connect to a name");
    let host = take_counted(client)?;
    Ok(Some((host, u16::from_be_bytes(take(client, 2)?.try_into().unwrap()))))
}
