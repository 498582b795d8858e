//! What `git commit` was asked to do. Git does not tell a hook, so this reads its command line.

/// Between git and us there may be a hook manager, its shell, and npm's launcher.
const MOST_ANCESTORS: usize = 8;
/// The short options that take no value, and so may stand before `m` in `-am`.
const FLAGS: &str = "aeinopqsvz";

#[derive(Default)]
pub struct GitCommit {
    pub is_amending: bool,
    /// The value of each `-m`.
    pub paragraphs: Vec<String>,
    /// The value of `-F`.
    pub file: Option<String>,
    /// The value of `-C` or `-c`: the commit whose message it takes.
    pub reused: Option<String>,
}

impl GitCommit {
    pub fn above_us() -> Option<Self> {
        let processes =
            std::iter::successors(process(&std::process::id().to_string()), |(parent, _)| process(parent));
        processes.take(MOST_ANCESTORS).find_map(|(_, words)| {
            let command = words.iter().position(|word| word == "commit")?;
            words[0].ends_with("git").then(|| Self::parse(&words[command + 1..]))
        })
    }

    fn parse(arguments: &[String]) -> Self {
        let (mut commit, mut words) = (Self::default(), arguments.iter().map(String::as_str));
        while let Some(word) = words.next().filter(|word| *word != "--") {
            let (option, joined) = match (word.strip_prefix("--"), word.strip_prefix('-')) {
                (Some(long), _) => {
                    long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)))
                }
                (None, Some(short)) => {
                    let rest = short.trim_start_matches(|flag| FLAGS.contains(flag));
                    let (letter, value) = rest.split_at(rest.ceil_char_boundary(1));
                    (letter, Some(value).filter(|value| !value.is_empty()))
                }
                (None, None) => continue,
            };
            let mut value = || joined.or_else(|| words.next()).map(str::to_owned);
            // Git takes any start of an option that is not ambiguous.
            match option {
                "F" | "fil" | "file" => commit.file = value(),
                "C" | "c" | "reuse-message" | "reedit-message" => commit.reused = value(),
                _ if option.starts_with('m') && "message".starts_with(option) => {
                    commit.paragraphs.extend(value())
                }
                _ => commit.is_amending |= option.starts_with("am") && "amend".starts_with(option),
            }
        }
        commit
    }
}

/// A process's parent and command line: from /proc on Linux, and from `ps` elsewhere.
fn process(id: &str) -> Option<(String, Vec<String>)> {
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{id}/status")) {
        let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().to_owned();
        let command = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
        return Some((parent, String::from_utf8_lossy(&command).split('\0').map(str::to_owned).collect()));
    }
    let listed =
        std::process::Command::new("ps").args(["-o", "ppid=", "-o", "args=", "-p", id]).output().ok()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let mut words = listed.split_whitespace().map(str::to_owned);
    Some((words.next()?, words.collect()))
}
