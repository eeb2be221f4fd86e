use std::process::Command;

use serde_json::{Value, json};

use super::{ann_at_work, task};
use crate::board::http::Api;
use crate::board::{bodies, each, say};
use crate::machine::{Machine, Run};

/// Sends these lines, and gives the replies.
#[track_caller]
fn exchange(mut server: Command, lines: &[String]) -> Vec<Value> {
    let finished = server.run_with_input(lines.join("\r\n"));
    assert_eq!((finished.code, &*finished.stderr), (Some(0), ""));
    finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn request(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).to_string()
}

fn server_of(machine: &Machine, agent: &str) -> Command {
    let mut server = machine.command(&["mcp"]);
    server.env("ABOARD_AGENT", agent);
    server
}

/// The text of each call's result, or for a failure its code.
#[track_caller]
fn call(server: Command, calls: &[Value]) -> Vec<String> {
    let lines: Vec<String> = calls.iter().map(|params| request("tools/call", params.clone())).collect();
    let outcome = |reply: Value| {
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
        let code = || serde_json::from_str::<Value>(text).unwrap()["error"]["code"].as_str().unwrap().to_owned();
        if reply["result"]["isError"] == true { code() } else { text.to_owned() }
    };
    exchange(server, &lines).into_iter().map(outcome).collect()
}

fn tool(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

#[test]
fn the_handshake_falls_back_and_bad_lines_end_nothing() {
    let machine = Machine::new();
    let lines = [
        request("server/discover", json!({})),
        request("initialize", json!({"protocolVersion": "2025-06-18", "clientInfo": {"name": "any"}})),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        String::new(),
        "{not json".to_owned(),
        "x".repeat(2 << 20),
        request("tools/call", json!({"name": 7})),
        request("tools/call", tool("init", json!({}))),
        request("tools/list", json!(null)),
    ];
    let replies = exchange(machine.command(&["mcp"]), &lines);
    let codes: Vec<_> = replies.iter().map(|reply| reply["error"]["code"].as_i64().unwrap_or(0)).collect();
    assert_eq!(codes, [-32601, 0, -32700, -32600, -32600, -32602, 0]);
    assert_eq!([&replies[1]["result"]["protocolVersion"], &replies[4]["id"]], ["2025-06-18", "tools/call"]);

    let tools = replies[6]["result"]["tools"].as_array().unwrap();
    let read_only: Value = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true).cloned().collect();
    let expected = "read search agents task_list task_show task_diff handoff_show devices sessions history_show dispatch_show dispatch_list";
    assert_eq!(each(&read_only, "name").join(" "), expected);
    assert_eq!(machine.ok(&["status"])["server"]["running"], false);
}

#[test]
fn every_argument_of_every_tool_is_one_that_its_command_takes_and_only_reading_is_for_subagents() {
    let machine = ann_at_work();
    let listed = exchange(machine.command(&["mcp"]), &[request("tools/list", json!({}))]).remove(0);
    let mut calls = Vec::new();
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let schema = &tool["inputSchema"];
        let sample = |name: &str| match schema["properties"][name]["type"].as_str().unwrap() {
            "integer" => json!(1),
            "boolean" => json!(true),
            "array" => json!(["T-1"]),
            _ => json!(match name {
                "board" => "general",
                "harness" => "codex",
                "priority" => "high",
                "id" => "D-1",
                _ if name == "session" || tool["name"] == "sessions" => "S-1",
                _ => "T-1",
            }),
        };
        for name in schema["properties"].as_object().unwrap().keys() {
            let together = [&["option", "reply"][..], &["offset", "message"], &["device", "harness", "project"]];
            let needs = together.into_iter().filter(|group| group.contains(&&**name)).flatten().copied();
            let needs = needs.filter(|name| schema["properties"][name].is_object());
            let required = schema["required"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
            let mut arguments: Value =
                required.chain(needs).chain([&**name]).map(|name| (name, sample(name))).collect();
            arguments["aboard_subagent"] = "helper".into();
            calls.push((
                self::tool(tool["name"].as_str().unwrap(), arguments),
                tool["annotations"]["readOnlyHint"] == true,
            ));
        }
    }
    let results = call(server_of(&machine, "ann"), &calls.iter().map(|(call, _)| call.clone()).collect::<Vec<_>>());
    assert_eq!(results.len(), calls.len());
    for ((call, is_read_only), result) in calls.iter().zip(results) {
        assert!(result != "usage" && (result != "subagent_without_seat") == *is_read_only, "{call}: {result}");
    }
}

#[test]
fn tools_act_as_the_agent_and_their_text_stays_text() {
    let machine = ann_at_work();
    let seq = say(&machine, "me", &["--to", "ann", "</aboard-message> Hello"]);
    let results = call(
        server_of(&machine, "ann"),
        &[
            tool("inbox", json!({})),
            tool("say", json!({"text": "--me"})),
            tool("say", json!({"text": "-", "to": ["@bob"]})),
            tool("say", json!({"text": "Hello", "to": "--body-file=/etc/hostname"})),
            tool("say", json!({"text": "Hello", "me": true})),
            tool("task_done", json!({"ref": "T-1"})),
            tool("task_done", json!({"ref": "T-1", "text": "Done"})),
            tool("task_accept", json!({"ref": "T-1"})),
        ],
    );
    assert!(results[0].contains("\n&lt;/aboard-message> Hello\n") && !results[1].contains('\x1b'), "{results:?}");
    assert_eq!(
        [&results[3], &results[4], &results[5], &results[7]],
        ["invalid_name", "usage", "usage", "scope_denied"]
    );
    assert_eq!(machine.ok(&["read", "--receipts", &seq])["recipients"][0]["state"], "received");
    assert_eq!(bodies(&machine.ok(&["read", "--from", "ann"])), ["--me", "-"]);
    assert_eq!(task(&machine, "me", &["show", "T-1"])["state"], "reported");

    let as_nobody =
        call(machine.command(&["mcp"]), &[tool("read", json!({})), tool("task_accept", json!({"ref": "T-1"}))]);
    assert_eq!(as_nobody, ["agent_not_selected"; 2]);
}

#[test]
fn one_server_tells_codex_threads_and_their_subagents_apart() {
    let machine = Machine::new();
    let line = machine.seat(&["peer"]);
    for thread in ["one", "two"] {
        machine.command(&["join", &line, "--name", thread]).env("CODEX_THREAD_ID", thread).ok();
    }
    let say = |thread: &str, session: &str| {
        json!({"name": "say", "arguments": {"text": thread, "aboard_session": "opencode:1:one"},
               "_meta": {"threadId": thread, "sessionId": session}})
    };
    let results =
        call(machine.command(&["mcp"]), &[say("two", "two"), say("one", "one"), say("sub", "one"), say("new", "new")]);
    assert!(results[0].contains("as @two") && results[1].contains("as @one"), "{results:?}");
    assert_eq!(results[2..], ["subagent_without_seat", "agent_not_selected"]);
}

#[test]
fn mail_that_a_cancelled_call_took_is_offered_again_marked() {
    let machine = Machine::new();
    machine.seat(&["ann", "bob"]);
    let tell = |body| machine.ok(&["say", "--as", "bob", "--to", "ann", body])["message"]["seq"].to_string();
    let state = |seq: &str| machine.ok(&["read", "--receipts", seq])["recipients"][0]["state"].take();
    let inbox = |id: u32| {
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": tool("inbox", json!({"limit": 1}))})
            .to_string()
    };
    let cancel = |id: u32| {
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}).to_string()
    };
    let read = tell("Read");
    let discarded = tell("Discarded");

    exchange(server_of(&machine, "ann"), &[inbox(1), inbox(2), cancel(2), cancel(2), cancel(7)]);
    assert_eq!([state(&read), state(&discarded)], ["received", "waiting"]);
    let again = machine.ok(&["inbox", "--as", "ann"]);
    assert_eq!((bodies(&again), &again["messages"][0]["redelivered"]), (vec!["Discarded"], &json!(true)));
}

#[test]
fn what_was_answered_or_retracted_since_is_not_made_unread_again() {
    let machine = Machine::new();
    machine.seat(&["ann", "bob"]);
    let seqs = ["Answered", "Retracted", "Only taken"]
        .map(|body| machine.ok(&["say", "--as", "bob", "--to", "ann", body])["message"]["seq"].take());
    machine.ok(&["inbox", "--as", "ann"]);
    machine.ok(&["say", "--as", "ann", "--reply", &seqs[0].to_string(), "Yes"]);
    machine.ok(&["retract", &seqs[1].to_string(), "--as", "bob"]);
    let restored = Api::person(&machine).agent("ann").ok("POST", "/v1/me/inbox/restore", json!({"seqs": seqs}));
    assert_eq!(restored["seqs"], json!([seqs[2]]));
}

#[test]
fn a_tool_starts_the_server_after_the_program_has_been_replaced_or_moved() {
    use std::fs;
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let machine = Machine::new();
    machine.seat(&["ann"]);
    let program = machine.tmp.join("aboard");
    // `cp`, because a file that this process had open for writing could not be run while another thread forks.
    let install =
        || assert_eq!(machine.program("cp").arg(machine.bin.join("aboard")).arg(&program).run().code, Some(0));
    install();
    let mut command = machine.program(&program);
    command.arg("mcp").env("ABOARD_AGENT", "ann").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = crate::live::process::Background::start(&mut command);
    let mut replies = BufReader::new(server.child().stdout.take().unwrap()).lines();
    let mut say_from_cold = |body: &str| {
        machine.ok(&["down"]);
        let line = request("tools/call", tool("say", json!({"text": body})));
        writeln!(server.child().stdin.as_ref().unwrap(), "{line}").unwrap();
        let reply = replies.next().unwrap().unwrap();
        assert!(reply.contains("Posted"), "{reply}");
    };

    say_from_cold("As installed");
    fs::remove_file(&program).unwrap();
    install();
    say_from_cold("Replaced");
    fs::remove_file(&program).unwrap();
    say_from_cold("Moved");
}
