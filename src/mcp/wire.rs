//! Writing JSON-RPC replies to standard output.

use std::io::Write;

use serde_json::{Value, json};

use crate::api::{Code, Error, Result};

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;

pub fn send_tool_result(id: &Value, text: &str, is_error: bool) -> Result<()> {
    send_result(id, json!({"content": [{"type": "text", "text": text}], "isError": is_error}))
}

pub fn send_result(id: &Value, result: Value) -> Result<()> {
    send(&json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

pub fn send_error(id: &Value, code: i32, message: &str) -> Result<()> {
    send(&json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
}

fn send(message: &Value) -> Result<()> {
    let mut output = std::io::stdout().lock();
    writeln!(output, "{message}").and_then(|()| output.flush()).map_err(|_| Error::new(Code::OutputClosed, "", ""))
}
