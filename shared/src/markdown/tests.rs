use proptest::prelude::*;

use super::*;

fn text(text: &str) -> Node {
    Node::Text(text.into())
}

#[test]
fn only_web_and_mail_addresses_become_links_and_html_stays_text() {
    let link = |address: &str, label| Node::Element(Kind::Link(address.into()), vec![text(label)]);
    for (source, inline) in [
        ("[a](HTTPS://a.test)", link("HTTPS://a.test", "a")),
        ("<me@a.test>", link("mailto:me@a.test", "me@a.test")),
        ("![](http://a.test/x.png)", link("http://a.test/x.png", "http://a.test/x.png")),
        ("[a](javascript:alert(1))", text("a")),
        ("[a](&#106;avascript:alert(1))", text("a")),
        ("![a](data:image/svg+xml,x)", text("a")),
        ("[a](//a.test)", text("a")),
        ("a <img src=x onerror=y>", text("a <img src=x onerror=y>")),
        ("<script>x</script>", text("<script>x</script>")),
    ] {
        assert_eq!(parse(source), [Node::Element(Kind::Paragraph, vec![inline])], "{source}");
    }
}

#[test]
fn bare_addresses_and_chinese_bold_are_marked_but_not_in_code() {
    let inside = |kind, words: &str| Node::Element(kind, vec![text(words)]);
    let link = |address: &str| inside(Kind::Link(address.into()), address);
    for (source, inline) in [
        ("**结论：**这个", vec![inside(Kind::Strong, "结论："), text("这个")]),
        ("2 ** 3 和 4 ** 5", vec![text("2 ** 3 和 4 ** 5")]),
        ("(see https://a.test/x?y=1).", vec![text("(see "), link("https://a.test/x?y=1"), text(").")]),
        ("见http://a.test/f(x)。http://", vec![text("见"), link("http://a.test/f(x)"), text("。http://")]),
        ("`https://a.test`", vec![inside(Kind::Code, "https://a.test")]),
        (
            "[https://a.test](https://b.test)",
            vec![inside(Kind::Link("https://b.test".into()), "https://a.test")],
        ),
    ] {
        assert_eq!(parse(source), [Node::Element(Kind::Paragraph, inline)], "{source}");
    }
}

#[test]
fn endless_nesting_is_flattened_and_keeps_its_text() {
    let blocks = parse(&format!("{} deep", ">".repeat(50_000)));
    let (mut node, mut depth) = (&blocks[0], 0);
    while let Node::Element(_, children) = node {
        (node, depth) = (&children[0], depth + 1);
    }
    assert_eq!((node, depth), (&text("deep"), MAX_DEPTH));
}

#[test]
fn a_stream_parses_only_its_end_again() {
    let mut stream = Stream::default();
    stream.push(&"a paragraph\n\n".repeat(100));
    let tail = stream.push("more");
    assert_eq!((tail.from, tail.blocks.len()), (98, 3));
}

const PIECES: [&str; 16] = [
    "\n",
    "\n\n",
    "some *words* ",
    "# Title\n",
    "- item\n",
    "12. item\n",
    "    indented\n",
    "```rust\n",
    "```\n",
    "> quote\n",
    "| a | b |\n|---|--:|\n",
    "| 1 | 2 |\n",
    "---\n",
    "修复 `x`",
    "[a link] ",
    "[a link]: https://example.com\n",
];

proptest! {
    #[test]
    fn a_stream_ends_as_the_whole_text_parses(
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..30),
        step in 1usize..12,
    ) {
        let whole = pieces.concat();
        let (mut stream, mut blocks) = (Stream::default(), Vec::new());
        for delta in whole.chars().collect::<Vec<_>>().chunks(step) {
            let tail = stream.push(&String::from_iter(delta));
            blocks.truncate(tail.from);
            blocks.extend(tail.blocks);
        }
        prop_assert_eq!(stream.finish().map_or(blocks, |tail| tail.blocks), parse(&whole));
    }
}
