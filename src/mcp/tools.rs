//! The tools. Each is the command of its name, and each argument one of that command's.

use serde_json::{Map, Value, json};

use self::Shape::{HarnessName, Number, Switch, Text, Texts};
use crate::api::{Code, Error, Result};
use crate::harness;
use crate::harness::identity::{SESSION_ARGUMENT, SUBAGENT_ARGUMENT};

pub struct Tool {
    pub name: &'static str,
    effect: Effect,
    about: &'static str,
    arguments: &'static [Argument],
}

/// What a client is told of a tool, so that it can decide whether to ask its user first.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// It only adds to the board.
    Adds,
    /// It can take something away, stop work, or set a session to work that may do either.
    Destroys,
}

#[derive(Clone, Copy)]
struct Argument {
    name: &'static str,
    shape: Shape,
    /// An argument that is not positional is passed as the flag of its name.
    is_positional: bool,
    is_required: bool,
    about: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Text,
    /// Text that names a harness. Its description is the registry's list of those that take a dispatch.
    HarnessName,
    Texts,
    Number,
    Switch,
}

const fn flag(name: &'static str, shape: Shape, about: &'static str) -> Argument {
    Argument { name, shape, is_positional: false, is_required: false, about }
}

const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Argument {
    Argument { is_positional: true, ..flag(name, shape, about) }
}

const fn required(name: &'static str, shape: Shape, about: &'static str) -> Argument {
    Argument { is_required: true, ..optional(name, shape, about) }
}

const fn required_flag(argument: Argument) -> Argument {
    Argument { is_required: true, ..argument }
}

const fn reads(name: &'static str, about: &'static str, arguments: &'static [Argument]) -> Tool {
    Tool { name, effect: Effect::Reads, about, arguments }
}

const fn adds(name: &'static str, about: &'static str, arguments: &'static [Argument]) -> Tool {
    Tool { name, effect: Effect::Adds, about, arguments }
}

const fn destroys(name: &'static str, about: &'static str, arguments: &'static [Argument]) -> Tool {
    Tool { name, effect: Effect::Destroys, about, arguments }
}

const BOARD: Argument = flag("board", Text, "Only if you are on several boards");
const REF: Argument = required("ref", Text, "The task, such as T-4");
const LIMIT: Argument = flag("limit", Number, "At most this many");
const ABOUT_TASK: Argument = flag("task", Text, "The task that it is about, such as T-4");
const DEVICE: Argument = flag("device", Text, "One of your user's devices");
const HARNESS: Argument = flag("harness", HarnessName, "");
const PROJECT: Argument = flag("project", Text, "A folder that the device allows");
const SESSION: Argument = required("session", Text, "The session, such as S-3");
const DISPATCH: Argument = required("id", Text, "The dispatch, such as D-1");
const PROMPT: Argument = required("prompt", Text, "What it is told. It cannot see your conversation");
const KEY: Argument = flag("key", Text, "Given again, it gives the same dispatch and starts nothing more");

#[rustfmt::skip]
pub const ALL: &[Tool] = &[
    reads("read", "Read the board's messages, oldest first. By default the newest 50.", &[
        flag("after", Number, "The oldest after this number"),
        flag("before", Number, "The newest before this number"),
        flag("thread", Number, "The thread that this message is in"),
        flag("task", Text, "Only those about this task"),
        flag("message", Number, "Only this one, however long"),
        flag("offset", Number, "With message: where its last part ended"),
        LIMIT,
    ]),
    reads("search", "Find the messages that hold every word, newest first.", &[
        required("words", Text, "What to look for"),
        flag("before", Number, "Only those before this number"),
        flag("from", Text, "Only this member's"),
        LIMIT,
    ]),
    reads("agents", "List who is on the board, with each agent's role and what it is doing.", &[]),
    destroys("inbox", "Take your unread messages now. They also arrive by themselves, so do not poll.", &[
        LIMIT,
        flag("skip_quiet", Switch, "First drop the unread messages that ask nothing of you"),
    ]),
    adds("say", "Post a message. One to a name, a reply or a question wakes its reader, so never send thanks.", &[
        optional("text", Text, "The message. Its readers cannot see your conversation"),
        flag("to", Texts, "@NAME, role:NAME or all. By default all, or for a reply its author"),
        flag("reply", Number, "The message that it answers"),
        flag("option", Number, "With reply: the option that you choose"),
        flag("expect_reply", Switch, "Ask for an answer"),
        ABOUT_TASK,
    ]),
    adds("ask", "Ask for a decision, by default from your own user. The answer wakes you.", &[
        required("question", Text, "With what is needed to decide"),
        optional("options", Texts, "Up to 9 short choices"),
        flag("to", Text, "Whom to ask"),
        ABOUT_TASK,
    ]),
    reads("task_list", "List the tasks that are not finished, with their state and who has them.", &[
        flag("ready", Switch, "Only those that can be claimed now"),
        flag("mine", Switch, "Only those that you own or are assigned"),
        flag("all", Switch, "Finished ones too"),
        flag("after", Text, "Start after this task"),
    ]),
    reads("task_show", "Show a task: its goal, acceptance criteria, evidence, notes and history.", &[
        REF,
        flag("before", Number, "The history before this number"),
    ]),
    reads("task_diff", "Show the code of a task's report, or an active task's work so far.", &[
        REF,
        flag("stat", Switch, "Only which files change"),
    ]),
    adds("task_new", "Make a task.", &[
        required("title", Text, "One line"),
        flag("goal", Text, "What it is to achieve"),
        flag("accept", Texts, "What must hold for it to be accepted"),
        flag("needs", Texts, "Tasks that must come first"),
        flag("priority", Text, "urgent, high, normal or low"),
    ]),
    destroys("task_assign", "Say who may claim a task, and wake them. It needs the grant `assign`.", &[
        REF,
        required("agents", Texts, "They replace those before. An owner who is left out loses the task"),
    ]),
    adds("task_claim", "Become a ready task's owner, before you start on it. Of all who try, one wins.", &[REF]),
    adds("task_note", "Add a note to a task, on progress or a finding. It wakes nobody.", &[
        REF,
        required("text", Text, "The note"),
    ]),
    adds("task_link", "Add a link to a task as evidence. The task owner is woken when a linked pipeline ends.", &[
        REF,
        required("url", Text, "A merge request, pull request, commit, pipeline or any other page"),
    ]),
    adds("task_done", "Report your task done, once your work is committed. Somebody else then accepts or rejects it.", &[
        REF,
        required("text", Text, "What you did, and how each criterion is met"),
    ]),
    destroys("task_accept", "Accept a reported task that you did not work on. It needs the grant `accept`.", &[REF]),
    destroys("task_reject", "Give a reported task back to the task owner. It needs the grant `accept`.", &[
        REF,
        required("text", Text, "What falls short"),
    ]),
    reads("handoff_show", "Show a task's latest handoff, and who took over from whom.", &[REF]),
    destroys("handoff_write", "Write down where your task stands, for a successor or for yourself after compaction.", &[
        REF,
        required("text", Text, "What is done, what is next, and what to watch out for"),
        flag("to", Text, "The only agent that may take it, which is woken"),
        flag("device", Text, "With harness and project: start the successor there. It needs the grant `dispatch`"),
        HARNESS,
        PROJECT,
    ]),
    destroys("handoff_take", "Take a task over through its latest handoff, and become its owner.", &[REF]),
    reads("devices", "List your user's devices, and what each lets be started. It needs a grant.", &[]),
    reads("sessions", "List the harnesses' sessions on those devices. It needs the grant `sessions`.", &[
        DEVICE,
        HARNESS,
        flag("after", Text, "Start after this session"),
        LIMIT,
    ]),
    adds("history_capture", "Have a session's transcript uploaded. It needs the grant `history`.", &[SESSION]),
    reads("history_show", "Read a session's captured transcript. It needs the grant `history`.", &[
        SESSION,
        flag("generation", Number, "An earlier capture"),
        flag("after", Number, "Skip this many entries"),
    ]),
    destroys("dispatch_new", "Start a session on a device. Its end wakes you. It needs the grant `dispatch`.", &[
        required_flag(DEVICE),
        required_flag(HARNESS),
        required_flag(PROJECT),
        flag("task", Text, "The task that it is to claim, such as T-4"),
        KEY,
        PROMPT,
    ]),
    destroys("dispatch_message", "Give a session a prompt. Its reply wakes you. It needs the grant `dispatch`.", &[
        SESSION,
        KEY,
        PROMPT,
    ]),
    reads("dispatch_show", "Show a dispatch of yours, with its receipts and reply.", &[DISPATCH]),
    reads("dispatch_list", "List your dispatches, newest first.", &[LIMIT]),
    destroys("dispatch_cancel", "Stop a dispatch of yours.", &[DISPATCH]),
    adds("dispatch_reconcile", "Have an uncertain dispatch looked up again. It starts nothing.", &[DISPATCH]),
];

impl Tool {
    fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().chain([&BOARD])
    }

    pub fn describe(&self) -> Value {
        let property = |argument: &Argument| {
            let mut schema = match argument.shape {
                Text | HarnessName => json!({"type": "string"}),
                Texts => json!({"type": "array", "items": {"type": "string"}}),
                Number => json!({"type": "integer"}),
                Switch => json!({"type": "boolean"}),
            };
            schema["description"] = if argument.shape == HarnessName {
                harness::dispatchable_names().into()
            } else {
                argument.about.into()
            };
            (argument.name.to_owned(), schema)
        };
        let required: Vec<&str> = self.arguments().filter(|it| it.is_required).map(|it| it.name).collect();
        let properties: Map<String, Value> = self.arguments().map(property).collect();
        json!({
            "name": self.name,
            "description": self.about,
            "inputSchema": {"type": "object", "properties": properties, "required": required},
            "annotations": {
                "readOnlyHint": self.effect == Effect::Reads,
                "destructiveHint": self.effect == Effect::Destroys,
            },
        })
    }

    /// A value is joined to its flag or put behind `--`, so that none can be read as a flag itself.
    pub fn command_line(&self, given: &Map<String, Value>) -> Result<Vec<String>> {
        let names: Vec<&str> = self.arguments().map(|argument| argument.name).collect();
        let refusal = |message| Error::new(Code::Usage, message, format!("{} takes: {}.", self.name, names.join(", ")));
        let is_known = |name: &str| names.contains(&name) || [SESSION_ARGUMENT, SUBAGENT_ARGUMENT].contains(&name);
        if let Some(unknown) = given.keys().find(|name| !is_known(name)) {
            return Err(refusal(format!("There is no argument {unknown:?}.")));
        }
        let mut flags: Vec<String> = ["aboard"].into_iter().chain(self.name.split('_')).map(String::from).collect();
        let mut positional = vec!["--".to_owned()];
        if given.contains_key(SUBAGENT_ARGUMENT) {
            flags.push("--subagent=tool".to_owned());
        }
        for Argument { name, shape, is_positional, is_required, .. } in self.arguments() {
            let flag = format!("--{}", name.replace('_', "-"));
            let values = match (given.get(*name).unwrap_or(&Value::Null), shape) {
                (Value::Null, _) if *is_required => return Err(refusal(format!("{name} is missing."))),
                (Value::Null, _) => continue,
                (Value::Bool(is_on), Switch) => {
                    if *is_on {
                        flags.push(flag);
                    }
                    continue;
                }
                (Value::Array(items), Texts) => items.iter().map(word).collect(),
                (value, Text | HarnessName | Texts | Number) => word(value).map(|word| vec![word]),
                (_, Switch) => None,
            };
            let values: Vec<String> = values.ok_or_else(|| refusal(format!("{name} has the wrong type.")))?;
            if *is_positional {
                positional.extend(values);
            } else {
                flags.extend(values.iter().map(|value| format!("{flag}={value}")));
            }
        }
        Ok([flags, positional].concat())
    }
}

fn word(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string))
}
