use durations::{longest, parse};

#[test]
fn reads_seconds() {
    assert_eq!(parse("90s"), Some(90));
}

#[test]
fn reads_hours() {
    assert_eq!(parse("2h"), Some(7200));
}

#[test]
fn refuses_a_bare_unit() {
    assert_eq!(parse("m"), None);
}

#[test]
fn finds_the_longest() {
    assert_eq!(longest(vec!["5m".into(), "9s".into()]), (Some(300), 2));
}
