//! One command for several tasks, as in `aboard task accept T-1 T-2 'Good.'`.

use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;

use crate::api::{Code, Error, Result};
use crate::cli::{Context, Outcome, parse, text_file};
use crate::model::task::{TaskRef, listed};

/// One argument that names tasks and holds nothing else: `T-4`, or `T-4,T-5`.
#[derive(Clone)]
pub struct References(pub Vec<TaskRef>);

impl FromStr for References {
    type Err = <TaskRef as FromStr>::Err;

    fn from_str(text: &str) -> Result<References, Self::Err> {
        let tasks: Vec<TaskRef> = parse::words(&[text.to_owned()]).map(str::parse).collect::<Result<_, _>>()?;
        Ok(References(if tasks.is_empty() { vec![text.parse()?] } else { tasks }))
    }
}

#[derive(clap::Args)]
pub struct TasksAndText {
    /// The task, such as T-4
    #[arg(value_name = "REF")]
    task: References,
    /// More tasks, and then what you have to say
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    /// Read what you have to say from a file, or with - from standard input
    #[arg(long, value_name = "PATH")]
    body_file: Option<PathBuf>,
}

impl TasksAndText {
    pub fn read(&self, context: &Context) -> Result<(Vec<TaskRef>, Option<String>)> {
        let mut tasks = self.task.0.clone();
        let mut texts = Vec::new();
        for word in &self.words {
            match word.parse() {
                Ok(References(more)) => tasks.extend(more),
                Err(_) => texts.push(word.clone()),
            }
        }
        if texts.len() + usize::from(self.body_file.is_some()) > 1 {
            let message = "There is more than one text, so nothing was done.";
            return Err(Error::new(
                Code::Usage,
                message,
                "Name tasks as T-4, and put what you say in one pair of quotes.",
            ));
        }
        Ok((tasks, text_file::given(context, &texts.pop(), &self.body_file)?))
    }
}

/// The first task's answer is the whole answer, as it is for one task.
#[derive(Serialize)]
struct Answers<'a, T> {
    #[serde(flatten)]
    first: &'a T,
    #[serde(skip_serializing_if = "<[T]>::is_empty")]
    others: &'a [T],
}

/// Acts on each task once, in order, and prints what `act` gives. It stops at the first that fails. `done` is what has
/// then happened to those before it, such as "accepted".
pub fn for_each<T: Serialize>(
    context: &Context,
    tasks: &[TaskRef],
    done: Option<&str>,
    act: impl Fn(TaskRef) -> Result<(T, String)>,
) -> Result<Outcome> {
    let mut finished = Vec::new();
    let mut answers = Vec::new();
    let mut texts = Vec::new();
    for (at, &task) in tasks.iter().enumerate() {
        if finished.contains(&task) {
            continue;
        }
        let (answer, text) = act(task).map_err(|mut error| {
            let Some(done) = done else { return error };
            if !finished.is_empty() {
                error.message += &format!("\nAlready {done}: {}.", listed(&finished));
            }
            let mut untried = tasks[at..].to_vec();
            untried.retain(|later| *later != task && !finished.contains(later));
            if !untried.is_empty() {
                error.message += &format!("\nNot tried: {}.", listed(&untried));
            }
            error
        })?;
        finished.push(task);
        answers.push(answer);
        texts.push(text.trim_end().to_owned());
    }
    let (first, others) = answers.split_first().ok_or_else(|| Error::internal("no task was named"))?;
    let answers = Answers { first, others };
    if others.is_empty() {
        return context.print(&answers, || texts.concat());
    }
    context.print_list(&answers, || texts.join("\n\n"))
}
