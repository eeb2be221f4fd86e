//! The one catalogue of errors.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::message::{MAX_BODY, MAX_TARGETS};
use crate::model::name::MAX_NAME;
use crate::model::{Invalid, Name};

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($variant:ident = $status:literal),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Code {
            $($variant,)+
            /// A code from a newer server.
            #[serde(other)]
            Unknown,
        }

        impl Code {
            pub fn http_status(self) -> u16 {
                match self { $(Code::$variant => $status,)+ Code::Unknown => 500 }
            }
        }
    };
}

codes! {
    // What was asked.
    Usage = 400,
    InvalidRequest = 400,
    InvalidName = 400,
    InvalidText = 400,
    InvalidEmoji = 400,
    MessageEmpty = 400,
    MessageTooLong = 413,
    MessageHasSecret = 422,
    RequestTooLarge = 413,
    RequestTimeout = 408,
    TooManyTargets = 400,
    IdempotencyKeyReused = 422,
    EpochChanged = 409,
    RateLimited = 429,
    RouteNotFound = 404,
    MethodNotAllowed = 405,
    // Who asks.
    Unauthorized = 401,
    Forbidden = 403,
    HostNotAllowed = 403,
    OriginNotAllowed = 403,
    RoleNotGiven = 403,
    PolicyDenied = 403,
    AgentNotSelected = 400,
    AgentSeatHeld = 409,
    SeatLost = 409,
    SessionRequired = 400,
    HumanCommandInSession = 403,
    SubagentWithoutSeat = 403,
    FileNotAllowed = 403,
    // What it names.
    BoardNotFound = 404,
    BoardNotSelected = 400,
    BoardExists = 409,
    BoardArchived = 409,
    BoardFull = 409,
    MemberNotFound = 404,
    RoleNotFound = 404,
    MessageNotFound = 404,
    NameTaken = 409,
    JoinCodeInvalid = 404,
    JoinCodeExpired = 410,
    InviteInvalid = 404,
    BrowserLinkInvalid = 404,
    PersonNotFound = 404,
    LastAdmin = 409,
    LastOwner = 409,
    TeamServerRequired = 400,
    KeyNotFound = 404,
    ServerNotTrusted = 400,
    InsecureUrl = 400,
    CertificateRefused = 400,
    OnlyKey = 409,
    // Work.
    TaskNotFound = 404,
    TaskTaken = 409,
    TaskNotYours = 403,
    TaskBlocked = 409,
    TaskWrongState = 409,
    TaskChanged = 409,
    TaskNeedsPerson = 403,
    NoTaskReady = 409,
    DependencyCycle = 409,
    HandoffNotFound = 404,
    InvalidUrl = 400,
    LinkNotFound = 404,
    InvalidOption = 400,
    ScopeDenied = 403,
    GrantNotFound = 404,
    LockHeld = 409,
    LockNotFound = 404,
    ForgeNotFound = 404,
    // Devices.
    DeviceNotFound = 404,
    DeviceNotEnrolled = 400,
    SessionNotFound = 404,
    HistoryNotFound = 404,
    HistoryFull = 409,
    DispatchNotFound = 404,
    DispatchWrongState = 409,
    AllowanceSpent = 429,
    ChildLimit = 409,
    NotOnDevice = 403,
    ProjectNotAllowed = 403,
    // This machine.
    ServerUnreachable = 503,
    DaemonUnreachable = 503,
    SandboxBlocked = 403,
    PortInUse = 500,
    DatabaseForeign = 500,
    DatabaseNewer = 500,
    DatabaseOlder = 500,
    DatabaseMissing = 500,
    DatabaseNotEmpty = 409,
    DatabaseUrlInvalid = 400,
    DatabaseUnreachable = 503,
    RecordBroken = 500,
    FileExists = 409,
    DiskFull = 507,
    FileError = 500,
    WakeRefused = 503,
    OutputClosed = 500,
    Overloaded = 503,
    Internal = 500,
    // Starting a team's server.
    PublicUrlInvalid = 500,
    TlsInvalid = 500,
    CannotListen = 500,
    DataInUse = 500,
    // Upgrading.
    NoReleaseSource = 500,
    ReleaseUnreachable = 503,
    ReleaseInvalid = 500,
    // Swarms.
    SwarmFileMissing = 400,
    SwarmFileInvalid = 400,
    LauncherNotFound = 400,
    LauncherFailed = 500,
    HarnessFailed = 500,
    WorktreeFailed = 500,
    // Set-up.
    SettingsInvalid = 500,
    SettingsAmbiguous = 500,
    SettingsReadOnly = 500,
    SettingsChanged = 500,
    SettingsIgnored = 500,
    HarnessNotFound = 500,
    HarnessNotSetUp = 500,
    HarnessTooOld = 500,
    HarnessVersionUnknown = 500,
    NoIdleWake = 500,
    HooksMissing = 500,
    HooksOutdated = 500,
    HooksTooNew = 500,
    HooksLeftOut = 500,
    HooksDisabled = 500,
    HooksDoubled = 500,
    HooksUntrusted = 500,
    HooksNeverRan = 500,
    HookTrustUnknown = 500,
    HookProgramMissing = 500,
    SkillMissing = 500,
    SkillOutdated = 500,
    FileEdited = 500,
    AllowRuleMissing = 500,
    NotOnPath = 500,
    ServerStopped = 500,
    DaemonStopped = 500,
    DaemonOutdated = 500,
    DeliveryStuck = 500,
    CheckSkipped = 500,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What to do about it: a command, where there is one.
    pub hint: String,
}

/// The body of every refusal.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub error: Error,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code, message: message.into(), hint: hint.into() }
    }

    pub fn internal(cause: impl fmt::Display) -> Error {
        Error::new(Code::Internal, cause.to_string(), "aboard doctor")
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(Code::InvalidRequest, message, "GET /v1/openapi.json describes every request.")
    }

    pub fn disk_full(cause: impl fmt::Display) -> Error {
        Error::new(Code::DiskFull, format!("Nothing was stored: {cause}."), "Free some disk space and try again.")
    }

    pub fn port_in_use(address: std::net::SocketAddr) -> Error {
        Error::new(
            Code::PortInUse,
            format!("Another program is listening on {address}."),
            "Stop that program, or set ABOARD_LOCAL_ADDR=127.0.0.1:PORT to a free port in your shell's profile.",
        )
    }

    pub fn sandboxed() -> Error {
        Error::new(
            Code::SandboxBlocked,
            "This command runs in the harness's sandbox, which keeps it from reaching aboard. Nothing was started.",
            "Run aboard as one bare command, with no pipe, redirect or variable. If that fails too, your user should \
             run `aboard init --allow-commands` and `aboard up` in a terminal, and restart this session.",
        )
    }

    /// For `map_err` on anything done to a file.
    pub fn file(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Error::disk_full(format_args!("{}: {cause}", path.display()))
            }
            _ => Error::new(
                Code::FileError,
                format!("{}: {cause}.", path.display()),
                "Check the path and its permissions.",
            ),
        }
    }

    /// A name that is not there, with the nearest one that is.
    pub fn missing(code: Code, message: String, nearest: Option<String>, hint: impl Into<String>) -> Error {
        let suggestion = nearest.map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
        Error::new(code, message + &suggestion, hint)
    }

    pub fn seat_held(agent: &Name, board: &Name) -> Error {
        let hint = format!("Close that session, or have your user run: aboard leave --as {agent} --board {board}");
        Error::new(Code::AgentSeatHeld, format!("Another open session is @{agent} on {board}."), hint)
    }

    pub fn no_member<'a>(name: &Name, board: &Name, members: impl IntoIterator<Item = &'a Name>) -> Error {
        let nearest = name.nearest(members).map(|name| format!("@{name}"));
        let message = format!("Nobody on {board} is called @{name}.");
        Error::missing(Code::MemberNotFound, message, nearest, format!("aboard agents --board {board}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for Error {}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Error {
        match invalid {
            Invalid::Name(text) => Error::new(
                Code::InvalidName,
                format!("{text:?} is not a valid name."),
                format!("Use up to {MAX_NAME} letters, digits, - and _, starting with a letter or a digit."),
            ),
            Invalid::Empty(what) => {
                Error::new(Code::MessageEmpty, format!("The {what} is empty."), "aboard say 'Your text'")
            }
            Invalid::BodyTooLong => Error::new(
                Code::MessageTooLong,
                format!("A message holds at most {} KiB.", MAX_BODY / 1024),
                "Save the text in a file and send its path.",
            ),
            Invalid::TooLong { what, limit } => {
                Error::new(Code::InvalidText, format!("A {what} holds at most {limit} bytes."), "Shorten it.")
            }
            Invalid::Nul(what) => Error::new(
                Code::InvalidText,
                format!("The {what} holds a NUL character, as binary data and UTF-16 files do."),
                "Send plain text in UTF-8.",
            ),
            Invalid::TooManyTargets => Error::new(
                Code::TooManyTargets,
                format!("A message has at most {MAX_TARGETS} targets."),
                "Address a role, or all.",
            ),
            Invalid::Emoji(text) => Error::new(
                Code::InvalidEmoji,
                format!("{text:?} is not an emoji."),
                "Give one emoji, or its short name, such as +1, eyes or tada.",
            ),
            Invalid::JoinLine => Error::new(
                Code::JoinCodeInvalid,
                "That holds no join code. A join line ends like \"with code 7Q4-K2M\".",
                "aboard invite",
            ),
        }
    }
}
