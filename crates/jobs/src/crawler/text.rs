//! An element's text, as a reader sees it.

use scraper::{ElementRef, Node};

const UNSEEN: [&str; 4] = ["script", "style", "template", "noscript"];
/// The elements whose edges separate words.
const BLOCKS: &str = "address article blockquote br dd div dt footer h1 h2 h3 h4 h5 h6 header hr li option p pre \
                      section table td th tr";

pub(super) fn of(element: ElementRef<'_>) -> String {
    let is_block = |node: &Node| node.as_element().is_some_and(|tag| BLOCKS.split(' ').any(|name| name == tag.name()));
    let mut text = String::new();
    let mut waiting: Vec<_> = element.children().rev().collect();
    while let Some(node) = waiting.pop() {
        if is_block(node.value()) || node.prev_sibling().is_some_and(|before| is_block(before.value())) {
            text.push(' ');
        }
        match node.value() {
            Node::Text(piece) => text.push_str(piece),
            Node::Element(tag) if !UNSEEN.contains(&tag.name()) => waiting.extend(node.children().rev()),
            _ => {}
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
