//! Which system this is, for advice on what to install.

/// Its distribution and those that this is like, and then its kind, such as `linux`.
pub fn names() -> Vec<String> {
    names_in(std::env::consts::OS, &std::fs::read_to_string("/etc/os-release").unwrap_or_default())
}

/// `release` is the text of `/etc/os-release`.
pub fn names_in(kind: &str, release: &str) -> Vec<String> {
    let ids = release.lines().filter_map(|line| line.strip_prefix("ID=").or(line.strip_prefix("ID_LIKE=")));
    ids.flat_map(|ids| ids.split([' ', '"', '\''])).chain([kind]).map(String::from).collect()
}
