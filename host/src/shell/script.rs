//! A check of several lines, made to fail at the first line that fails.
//!
//! `set -e` alone goes on past a failing `a && b` or `! a`, so a test of the status follows each line that ends a
//! command. Bash itself says which lines those are.

use std::io;

use tokio::process::Command;

/// It adds no line, so the numbers stay those of the check as it was written.
const STOP_AT_FAILURE: &str =
    r#"set -e; trap '[[ $- != *e* ]] || echo "Line $LINENO of the check failed." >&2' ERR; "#;
/// After a success it runs no command, which would overwrite `PIPESTATUS` and `$_`.
const TEST_STATUS: &str = " case $? in 0) ;; *) (exit $?) ;; esac";
/// A syntax error anywhere but in a quote, a comment or a here-document.
const NOT_CODE: &str = " ;;;";

pub(super) async fn strict(check: &str) -> io::Result<String> {
    if !check.contains('\n') {
        return Ok(check.into());
    }
    let (mut script, mut start) = (String::from(STOP_AT_FAILURE), 0);
    for line in check.split_inclusive('\n') {
        script += &with_test(&check[..start], line, &check[start + line.len()..]).await?;
        start += line.len();
    }
    Ok(script)
}

/// `-n` reads the script and runs none of it.
pub(crate) async fn parses(script: &str) -> io::Result<bool> {
    let mut bash = Command::new("/bin/bash");
    Ok(bash.env_clear().args(["-n", "-O", "extglob", "-c", "--", script]).output().await?.status.success())
}

/// `line` with the test after its last command. It stays as it is if no command ends on it.
async fn with_test(before: &str, line: &str, after: &str) -> io::Result<String> {
    let comments = line.match_indices('#').map(|(at, _)| at).filter(|at| line[..*at].ends_with([' ', '\t']));
    for end in comments.chain([line.len()]) {
        let (code, rest) = line.split_at(line[..end].trim_end().len());
        let is_continued = !(code.len() - code.trim_end_matches('\\').len()).is_multiple_of(2);
        if code.is_empty()
            || is_continued
            || parses(&format!("{before}{code}{NOT_CODE}{rest}{after}")).await?
        {
            continue;
        }
        for separator in [";"].into_iter().chain(code.ends_with(';').then_some("")) {
            let tested = format!("{code}{separator}{TEST_STATUS}{rest}");
            if parses(&format!("{before}{tested}{after}")).await? {
                return Ok(tested);
            }
        }
    }
    Ok(line.into())
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn a_failing_line_ends_the_check_and_nothing_else_changes() {
        for (check, failing_line, output) in [
            ("false && true\necho on", Some(1), ""),
            ("# note\n\n! true # it's false\necho on", Some(3), ""),
            ("false &&\n  true;\necho on", Some(2), ""),
            ("false && \\\n  true\necho on", Some(2), ""),
            ("false && echo 'a # b'\necho on", Some(1), ""),
            ("for x in 1 2; do\n  test $x = 2 && echo $x\ndone", Some(2), ""),
            ("false && cat <<END\ntext\nEND\necho on", Some(1), ""),
            ("false ||\n  echo a\necho b \\\n  c", None, "a\nb c\n"),
            ("if false\nthen\n  echo a\nelse\n  echo b\nfi", None, "b\n"),
            ("cat <<END\na && b\nEND\necho 'c\nd'", None, "a && b\nc\nd\n"),
            ("x=(\n  a\n)\ncase $x in\n  a)\n    echo a ;;\nesac", None, "a\n"),
            ("f() {\n  false\n}\nf || echo no", None, "no\n"),
            ("false | true\necho ${PIPESTATUS[0]}", None, "1\n"),
            ("set +e\n(exit 4)\necho $?", None, "4\n"),
        ] {
            let script = super::strict(check).await.unwrap();
            let ran = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
            let complaint = failing_line.map(|line| format!("Line {line} of the check failed.\n"));
            let [stderr, stdout] = [ran.stderr, ran.stdout].map(|bytes| String::from_utf8(bytes).unwrap());
            assert_eq!(
                (ran.status.success(), stderr, stdout.as_str()),
                (failing_line.is_none(), complaint.unwrap_or_default(), output),
                "{script}"
            );
        }
    }
}
