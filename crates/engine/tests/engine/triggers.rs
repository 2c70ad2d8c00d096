use chrono::TimeDelta;

use crate::rig::Rig;

#[tokio::test]
async fn e5_a_file_whose_change_nothing_tells_of_is_found_by_looking() {
    let rig = Rig::start("2027-01-01T00:00:00Z").await;
    // A folder doesn't tell of what happens to the target of a link in it.
    let (folder, elsewhere) = (rig.folder.path().join("incoming"), rig.folder.path().join("share.csv"));
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(&elsewhere, folder.join("late.csv")).unwrap();
    std::fs::write(folder.join("first.csv"), "a").unwrap();
    let step = "{id: a, type: alert, with: {message: '{{ event.name }}'}}";
    rig.deploy(&format!("name: w\ntriggers: {{file_arrival: {{path: {}}}}}\nsteps: [{step}]", folder.display())).await;

    for (count, name) in [(1, "first.csv"), (2, "late.csv")] {
        let found = async {
            while rig.notices("admin").await.len() < count {
                rig.move_to(rig.engine.now() + TimeDelta::seconds(5)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(60), found).await.unwrap();
        assert_eq!(rig.notices("admin").await.pop().unwrap().message.as_deref(), Some(name));
        std::fs::write(&elsewhere, "a").unwrap();
    }
}

#[tokio::test]
async fn a_files_run_waits_where_another_would_be_skipped() {
    let rig = Rig::start("2027-01-01T00:00:00Z").await;
    let folder = rig.folder.path().join("incoming");
    std::fs::create_dir(&folder).unwrap();
    for name in ["a.csv", "b.csv"] {
        std::fs::write(folder.join(name), "a").unwrap();
    }
    let triggers = format!("{{file_arrival: {{path: {}}}}}", folder.display());
    let step = "{id: a, type: manual, with: {instructions: Look}}";
    rig.deploy(&format!("name: w\nconcurrency: skip\ntriggers: {triggers}\nsteps: [{step}]")).await;
    let found = async {
        while rig.runs().await.len() < 2 {
            rig.move_to(rig.engine.now() + TimeDelta::seconds(5)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(60), found).await.unwrap();
    assert_eq!(rig.runs().await[1].status, jobgrid_model::Status::Waiting);
}
