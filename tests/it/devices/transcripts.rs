//! Transcripts in the shapes that the pinned harnesses write.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::machine::Machine;

const AT: &str = "2026-01-02T03:04:05.000Z";

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn append(path: &Path, text: &str) {
    OpenOptions::new().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

pub fn prompt(text: &str) -> Value {
    json!({"type": "user", "timestamp": AT, "message": {"role": "user", "content": text}})
}

pub fn answer(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}})
}

/// Writes a transcript of Claude Code with one turn, which has ended.
pub fn claude(machine: &Machine, folder: &Path, id: &str, words: &str) -> PathBuf {
    let name = folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let mut first = prompt(words);
    first["sessionId"] = id.into();
    first["cwd"] = json!(folder);
    first["gitBranch"] = "trunk".into();
    let title = json!({"type": "ai-title", "aiTitle": words, "sessionId": id});
    machine.write(format!(".claude/projects/{name}/{id}.jsonl"), lines(&[title, first, answer("Done.")]))
}

pub fn codex(machine: &Machine, folder: &Path, id: &str, words: &str) -> PathBuf {
    let meta = json!({"id": id, "cwd": folder, "timestamp": AT, "source": "cli", "git": {"branch": "next"}});
    let said = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": words}]});
    let records = [json!({"type": "session_meta", "payload": meta}), json!({"type": "response_item", "payload": said})];
    machine.write(format!(".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{id}.jsonl"), lines(&records))
}

pub fn omp(machine: &Machine, folder: &Path, id: &str, words: &str) -> PathBuf {
    let header = json!({"type": "session", "id": id, "timestamp": AT, "cwd": folder, "title": words});
    let records = [json!({"type": "title", "title": words}), header];
    machine.write(format!(".omp/agent/sessions/-any/2026-01-02T03-04-05-000Z_{id}.jsonl"), lines(&records))
}
