//! A proxy between one machine and a server, which a test can listen to, cut and restore.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::machine::until;

pub struct Cable {
    pub url: String,
    /// The open connections. None while it is cut.
    live: Arc<Mutex<Option<Vec<TcpStream>>>>,
    tap: Arc<Mutex<Tap>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Request,
    Reply,
}

/// What the relaying threads record, and the faults that they are to cause.
#[derive(Default)]
struct Tap {
    sent: String,
    loses: Option<(Way, String)>,
    lost: usize,
    /// Rises each time that the open connections go silent. A connection carries only in the network that it began in.
    network: u32,
}

impl Cable {
    pub fn to(server: SocketAddr) -> Cable {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let cable = Cable { url, live: Arc::default(), tap: Arc::default() };
        cable.restore();
        let live = Arc::downgrade(&cable.live);
        let tap = cable.tap.clone();
        thread::spawn(move || {
            for (near, live) in listener.incoming().flatten().map_while(|near| Some((near, live.upgrade()?))) {
                if let (Some(live), Ok(far)) = (live.lock().unwrap().as_mut(), TcpStream::connect(server)) {
                    relay(&near, &far, Way::Request, tap.clone());
                    relay(&far, &near, Way::Reply, tap.clone());
                    live.extend([near, far]);
                }
            }
        });
        cable
    }

    pub fn cut(&self) {
        for stream in self.live.lock().unwrap().take().unwrap_or_default() {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }

    /// As a change of Wi-Fi does: the open connections carry nothing more and stay open, and new ones work.
    pub fn silence_open_connections(&self) {
        self.tap.lock().unwrap().network += 1;
    }

    pub fn restore(&self) {
        self.live.lock().unwrap().get_or_insert_default();
        self.tap.lock().unwrap().loses = None;
    }

    /// Until it is restored, whatever holds this text is lost, with its connection.
    pub fn lose(&self, way: Way, text: &str) {
        let mut tap = self.tap.lock().unwrap();
        tap.loses = Some((way, text.to_owned()));
        tap.lost = 0;
    }

    #[track_caller]
    pub fn wait_lost(&self) {
        until("the cable to lose something", || self.tap.lock().unwrap().lost > 0);
    }

    /// All that has reached the server since this was last asked.
    pub fn take_sent(&self) -> String {
        std::mem::take(&mut self.tap.lock().unwrap().sent)
    }
}

fn relay(from: &TcpStream, to: &TcpStream, way: Way, tap: Arc<Mutex<Tap>>) {
    let mut from = from.try_clone().unwrap();
    let mut to = to.try_clone().unwrap();
    to.set_nodelay(true).unwrap();
    let network = tap.lock().unwrap().network;
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 20];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let text = String::from_utf8_lossy(&buffer[..length]);
            let mut tap = tap.lock().unwrap();
            if tap.network != network {
                return;
            }
            if tap.loses.as_ref().is_some_and(|(which, lost)| *which == way && text.contains(lost)) {
                tap.lost += 1;
                let _ = from.shutdown(Shutdown::Both);
                let _ = to.shutdown(Shutdown::Both);
                return;
            }
            if way == Way::Request {
                tap.sent.push_str(&text);
            }
            drop(tap);
            if to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Write);
    });
}
