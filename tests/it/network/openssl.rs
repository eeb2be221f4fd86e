//! Certificates made with the commands of PostgreSQL's manual, "Creating Certificates", for the host `localhost`.

use std::fs;

use crate::machine::{Machine, Run};
use crate::team::server::Certificates;

const SELF_SIGNED: &str = r#"
    openssl req -new -x509 -days 365 -nodes -text -out server.crt -keyout server.key -subj "/CN=localhost"
    cp server.crt root.crt"#;
const ROOT_AND_REQUEST: &str = r#"
    openssl req -new -nodes -text -out root.csr -keyout root.key -subj "/CN=root.yourdomain.com"
    openssl x509 -req -in root.csr -text -days 3650 -extfile /etc/ssl/openssl.cnf -extensions v3_ca \
        -signkey root.key -out root.crt
    openssl req -new -nodes -text -out server.csr -keyout server.key -subj "/CN=localhost""#;
const BY_ROOT: &str = "
    openssl x509 -req -in server.csr -text -days 365 -CA root.crt -CAkey root.key -CAcreateserial -out server.crt";
const BY_INTERMEDIATE: &str = r#"
    openssl req -new -nodes -text -out intermediate.csr -keyout intermediate.key -subj "/CN=intermediate.yourdomain.com"
    openssl x509 -req -in intermediate.csr -text -days 1825 -extfile /etc/ssl/openssl.cnf -extensions v3_ca \
        -CA root.crt -CAkey root.key -CAcreateserial -out intermediate.crt
    openssl x509 -req -in server.csr -text -days 365 -CA intermediate.crt -CAkey intermediate.key -CAcreateserial \
        -out server.crt
    cat intermediate.crt >>server.crt"#;

pub fn self_signed(machine: &Machine) -> Certificates {
    make(machine, SELF_SIGNED)
}

pub fn signed_by_root(machine: &Machine) -> Certificates {
    make(machine, &format!("{ROOT_AND_REQUEST}{BY_ROOT}"))
}

pub fn signed_by_intermediate(machine: &Machine) -> Certificates {
    make(machine, &format!("{ROOT_AND_REQUEST}{BY_INTERMEDIATE}"))
}

fn make(machine: &Machine, script: &str) -> Certificates {
    let made = machine.program("sh").args(["-ec", script]).current_dir(&machine.tmp).run();
    assert_eq!(made.code, Some(0), "{made:#?}");
    let read = |name| fs::read_to_string(machine.tmp.join(name)).unwrap();
    Certificates { authority: read("root.crt"), certificate: read("server.crt"), key: read("server.key") }
}
