//! A command line as the system's shell reads it.

pub fn command_line<'a>(words: impl Iterator<Item = &'a str>) -> Result<String, shlex::QuoteError> {
    if cfg!(windows) { Ok(Vec::from_iter(words.map(for_cmd)).join(" ")) } else { shlex::try_join(words) }
}

/// One word as cmd.exe passes it on, and a program then reads it. That shell knows only double quotes.
fn for_cmd(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || r"-_=+.:/\".contains(letter)) {
        return word.into();
    }
    let mut quoted = String::from('"');
    // Backslashes count in pairs before a quote, and only there.
    let close = |quoted: &mut String| {
        let backslashes = quoted.len() - quoted.trim_end_matches('\\').len();
        quoted.extend(std::iter::repeat_n('\\', backslashes).chain(['"']));
    };
    for letter in word.chars() {
        match letter {
            // It expands variables within quotes, and takes a caret as an escape only outside them.
            '%' | '"' => {
                close(&mut quoted);
                quoted.push_str(if letter == '%' { r#"^%""# } else { "\"" });
            }
            _ => quoted.push(letter),
        }
    }
    close(&mut quoted);
    quoted
}

#[test]
fn words_are_quoted_for_cmd() {
    for (word, quoted) in [
        (r"--pose=C:\poses\a.pose", r"--pose=C:\poses\a.pose"),
        ("", r#""""#),
        (r"C:\Tom & Jerry's\", r#""C:\Tom & Jerry's\\""#),
        ("--eye=1,2,3", r#""--eye=1,2,3""#),
        (r#"materials."*hair*".rim=1"#, r#""materials.""*hair*"".rim=1""#),
        (r"a\%PATH%", r#""a\\"^%"PATH"^%"""#),
    ] {
        assert_eq!(for_cmd(word), quoted);
    }
}
