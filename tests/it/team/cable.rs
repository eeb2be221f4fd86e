//! The link between one machine and a server, which a test can cut and restore.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Cable {
    pub url: String,
    /// The open connections. None while it is cut.
    live: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Cable {
    pub fn to(server: SocketAddr) -> Cable {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cable = Cable { url: format!("http://{}", listener.local_addr().unwrap()), live: Arc::default() };
        cable.restore();
        let live = Arc::downgrade(&cable.live);
        thread::spawn(move || {
            for (near, live) in listener.incoming().flatten().map_while(|near| Some((near, live.upgrade()?))) {
                if let (Some(live), Ok(far)) = (live.lock().unwrap().as_mut(), TcpStream::connect(server)) {
                    carry(&near, &far);
                    carry(&far, &near);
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

    pub fn restore(&self) {
        *self.live.lock().unwrap() = Some(Vec::new());
    }
}

fn carry(from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let _ = std::io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Write);
    });
}
