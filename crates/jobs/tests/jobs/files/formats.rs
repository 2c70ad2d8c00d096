//! Public samples of CSV, and the other formats.

use std::{fs, io::Write};

use jobgrid_model::template::to_text;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{all, csv, folder, shapes};
use crate::support::{Attempt, failed};

#[tokio::test]
async fn d13_a_byte_order_mark_and_a_quoted_line_end() {
    assert_eq!(all(&csv("\u{feff}id,note\r\n1,\"a,\r\nb\"\r\n")).await, json!([{"id": 1, "note": "a,\r\nb"}]));
}

#[tokio::test]
async fn csv_spectrum() {
    let Some(data) = jobgrid_testing::data("csv-spectrum") else { return };
    let attempt = Attempt::on(&format!("file://{}/csvs", data.display()));
    let files: Vec<_> = fs::read_dir(data.join("json")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 11);
    for file in files {
        let mut rows = attempt.rows(&format!("SELECT * FROM {:?}", file.file_stem().unwrap())).await;
        // The samples have only text.
        let values = rows.as_array_mut().unwrap().iter_mut().flat_map(|row| row.as_object_mut().unwrap().values_mut());
        values.for_each(|value| *value = to_text(value).into());
        assert_eq!(rows, fs::read_to_string(&file).unwrap().parse::<Value>().unwrap(), "{file:?}");
    }
}

#[tokio::test]
async fn penguins_and_airports() {
    let Some(data) = jobgrid_testing::data("csv") else { return };
    let attempt = Attempt::on(&format!("file://{}", data.display()));
    let query = "SELECT count(*) AS n, count(body_mass_g) AS weighed, min(body_mass_g) AS min, max(body_mass_g) AS max,
                     round(avg(body_mass_g), 3) AS mean, count(sex) AS sexed, min(sex) AS sex FROM penguins";
    let expected =
        json!({"n": 344, "weighed": 342, "min": 2700, "max": 6300, "mean": 4201.754, "sexed": 344, "sex": "NA"});
    assert_eq!(attempt.rows(query).await[0], expected);
    assert_eq!(
        attempt.column("SELECT count(DISTINCT iata) FROM airports WHERE typeof(iata) = 'text'").await,
        json!([3376])
    );
}

#[tokio::test]
async fn json_as_a_list_as_lines_or_as_an_answer() {
    let records = [r#"{"id": 1, "zip": "123", "at": "2024-01-02"}"#, "{}", r#"{"tags": [1.10], "id": 2.5, "zip": ""}"#];
    let list = format!("[{}]", records.join(","));
    for (name, text) in [
        ("t.json", list.clone()),
        ("t.json", format!("\u{feff}{{\"total\": 3, \"errors\": [], \"data\": {list}}}")),
        ("t.json", records.join("\n")),
        ("t.jsonl", records.join("\r\n\r\n")),
    ] {
        let attempt = folder("", &[(name, text.as_bytes())]);
        assert_eq!(shapes(&attempt).await, ["t(id decimal, zip text, at date, tags json)"], "{text}");
        assert_eq!(attempt.column("SELECT zip FROM t").await, json!(["123", null, ""]));
        assert_eq!(attempt.column("SELECT tags FROM t WHERE id = 2.5").await, json!(["[1.10]"]));
    }
    let files: [(_, &[u8]); 2] = [("none.json", br#"{"n": 0, "data": []}"#), ("one.json", br#"{"n": 1, "tags": []}"#)];
    assert_eq!(shapes(&folder("", &files)).await, ["none()", "one(n integer, tags json)"]);
    for (text, reason) in [
        ("[{\"a\": 1},\n]", "trailing comma at line 2"),
        ("[{\"a\": 1}", "cut short"),
        ("[{\"a\": 1}, 2]", "record 2 must be an object"),
        (r#"{"a": [{}], "b": [{}]}"#, "both `a` and `b`"),
        (" ", "it is empty"),
    ] {
        failed(&folder("", &[("t.json", text.as_bytes())]).sql("SELECT * FROM t").await, reason);
    }
}

/// Takes each sheet's name and the XML of its rows. Style 1 is a date.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: &str, kind: &str, to: &str| format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{to}"/>"#);
    let (mut list, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        add(&format!("xl/worksheets/{name}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
        list += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    add("_rels/.rels", format!("<Relationships>{}</Relationships>", link("a", "officeDocument", "xl/workbook.xml")));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kinds}"><sheets>{list}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into());
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn each_sheet_of_a_workbook_is_a_table() {
    let text = |cell: &str, text: &str| format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let sales = format!(
        r#"<row>{}</row><row>{}{}{}</row>
           <row>{}<c r="C4"><v>0.30000000000000004</v></c><c r="D4" s="1"><v>45366</v></c></row>
           <row><c r="B6"><v>12</v></c><c r="C6" t="e"><v>#DIV/0!</v></c></row>"#,
        text("A1", "Sales"),
        text("B3", "zip"),
        text("C3", "share"),
        text("D3", "day"),
        text("B4", "007"),
    );
    let staff = format!("<row>{}</row><row>{}</row>", text("A1", "name"), text("A2", "Ann"));
    let book = workbook(&[("Sales", &sales), ("Blank", ""), ("Staff", &staff)]);
    let attempt = folder("", &[("t.xlsx", &book), ("~$t.xlsx", b"lock")]);
    assert_eq!(shapes(&attempt).await, ["t(zip text, share decimal, day date)", "t.Staff(name text)"]);
    let expected =
        json!([{"zip": "007", "share": 0.3, "day": "2024-03-15"}, {"zip": "12", "share": null, "day": null}]);
    assert_eq!(all(&attempt).await, expected);
    assert_eq!(attempt.column(r#"SELECT name FROM "t.staff""#).await, json!(["Ann"]));
    failed(&attempt.sql("SELECT name FROM t.Staff").await, r#"as "t.Staff""#);
    failed(&folder("", &[("t.xlsx", b"a,b")]).sql("SELECT * FROM t").await, "t.xlsx: it can't be read as a workbook");
}
