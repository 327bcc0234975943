//! Builds the study that `participant::trials` then takes, and reads the demo's trials.

use anyhow::Result;
use tacit_protocol::account::{Member, Role, Share};
use tacit_protocol::study::{Study, StudySummary};
use tacit_tests::process::output;
use tacit_tests::{Api, Server, refusal, shop};

use super::{Dashboard, POSTER_MS, poster_study, view_poster};
use crate::fixtures::{export, picture, rows, tone};
use tacit_gaze::geometry::StimulusPoint;

const COLOURS: [&str; 4] = ["red", "green", "blue", "yellow"];

/// As a German spreadsheet saves it. Its first three rows are for practice.
fn table(first_target: &str) -> String {
    let row = |row: usize| {
        let pictures =
            [0, 1, 2, 3].map(|slot| format!("{}.PNG", COLOURS[(row + slot) % 4])).join(";");
        let (target, practice) =
            (if row == 0 { first_target } else { "top_left" }, if row < 3 { "yes" } else { "" });
        format!("{row};{pictures};word.wav;120,5;{target};top_right;{practice}\r\n")
    };
    let header = "Colours\r\n\r\nItem;Top left;Top right;Bottom left;Bottom right;Audio;Onset (ms);Target;Competitor;Practice\r\n";
    [header.to_owned()].into_iter().chain((0..48).map(row)).collect()
}

/// It takes nine actions, one of which mends a mistake.
pub async fn build_visual_world(page: &Dashboard, api: &Api) -> Result<Study> {
    let mut files = vec![
        ("stimuli/word.wav".to_owned(), tone(0.5)?),
        ("__MACOSX/._word.wav".to_owned(), vec![0]),
    ];
    for colour in COLOURS {
        files.push((format!("stimuli/pictures/{colour}.png"), picture(colour)?));
    }
    page.push("New study").await?;
    page.enter("Name", "Visual world").await?;
    page.confirm("Create study").await?;
    page.push("Trials").await?;
    page.upload("Upload a table", "trials.csv", table("middle").as_bytes()).await?;
    page.wait_for_text("Row 2, column top_left: no file named green.PNG").await?;
    page.upload("Add files or a zip", "stimuli.zip", &shop::zip(files)?).await?;
    page.wait_for_text("Row 1, column target: `middle`").await?;
    page.upload("Upload a table", "mended.csv", table("top_left").as_bytes()).await?;
    page.wait_for_text("48 rows and 5 files are ready").await?;
    page.holds("[...document.querySelectorAll('.storyboard img')].filter(img => img.naturalWidth).length == 4").await?;
    page.wait_for(".storyboard").await?.scroll_into_view().await?;
    page.shoot("dashboard-trials-builder").await?;
    page.save().await?;
    page.push("Open study").await?;
    page.wait_for_text("Close study").await?;

    page.push("Screens").await?;
    page.control("The right key, slot or role").await?.scroll_into_view().await?;
    page.shoot("dashboard-trials-screens").await?;
    page.finish().await?;
    api.get(&format!("/studies/{}", api.list::<StudySummary>("/studies").await?[0].id)).await
}

#[tokio::test]
async fn the_demos_trials_show_their_effect_and_export_aligned_to_the_word() -> Result<()> {
    let server = Server::start(&["--no-sample"])?;
    let (api, (account, _)) = (server.api(), server.administrator().await?);
    api.create_study("demo").await?;
    output(&mut server.command(&["demo"])?)?;
    let id = api.list::<StudySummary>("/studies?name=demo-trials").await?[0].id;
    let study: Study = api.get(&format!("/studies/{id}")).await?;
    let files = export(&api, &study, "format=csv").await?;
    let (trials, course) = (rows(&files["trials.csv"])?, rows(&files["timecourse.csv"])?);
    assert_eq!(trials.len(), 12 * 48);
    let number =
        |row: &crate::fixtures::Row, column: &str| row[column].parse::<f64>().unwrap_or(f64::NAN);
    assert!(trials.iter().all(|row| (number(row, "word_onset") - 1_700.0 - number(row, "onset_ms")).abs() < 0.01));
    for place in ["top_left", "top_right", "bottom_left", "bottom_right"] {
        assert_eq!(
            trials.iter().filter(|row| row["row"] == "1" && row["top_left_place"] == place).count(),
            3
        );
    }
    let share = |bin: f64| {
        let own = || {
            course.iter().filter(|row| {
                row["role"] == "target"
                    && row["competitor_type"] == "unrelated"
                    && number(row, "bin") == bin
            })
        };
        own().map(|row| number(row, "samples_in")).sum::<f64>()
            / own().map(|row| number(row, "samples_valid")).sum::<f64>()
    };
    assert!(share(200.0) < 0.35 && share(350.0) > 0.75, "{} and {}", share(200.0), share(350.0));
    assert_eq!(
        rows(&files["events.csv"])?.iter().filter(|row| row["event"] == "response").count(),
        12 * 48
    );
    assert!(
        rows(&files["gaze.csv"])?
            .iter()
            .any(|row| row["area"] == "competitor" && row["trial"] == "trials/48")
    );
    for (format, name) in
        [("parquet", "timecourse.parquet"), ("bids", "derivatives/tacit/trials.csv")]
    {
        assert!(export(&api, &study, &format!("format={format}")).await?[name].len() > 10_000);
    }
    let unknown =
        refusal(api.get::<()>(&format!("/studies/{id}/export?event=noun")).await)?.to_string();
    assert!(unknown.contains("cross, pictures, pictures_sound, word, response"), "{unknown}");

    let share = Share { email: account.email.clone(), role: Role::Viewer };
    api.post::<Member>(&format!("/studies/{id}/members"), &share).await?;
    let page = Dashboard::of(&server).await?;
    page.sign_in(&account.email).await?;
    page.visit(&format!("/studies/{id}/trials")).await?;
    page.choose("Split by column", "competitor_type").await?;
    page.choose("Test", "competitor · cohort").await?;
    page.choose("Against", "competitor · unrelated").await?;
    page.wait_for_text("The curves differ.").await?;
    page.wait_for_text("Dwell if chosen").await?;
    page.shoot("dashboard-time-course").await?;
    page.push("Sessions").await?;
    page.push("p0001").await?;
    page.wait_for_text("1 to 25 of 48").await?;
    page.finish().await
}

#[tokio::test]
async fn tags_split_heatmaps_side_by_side_and_areas_by_their_difference() -> Result<()> {
    let server = Server::shared()?;
    let (account, api) = server.administrator().await?;
    let study = poster_study(&api, &[]).await?;
    for seed in 0..4 {
        view_poster(
            &api,
            &study,
            seed,
            StimulusPoint::new(if seed < 2 { 0.5 } else { 0.1 }, 0.5),
            POSTER_MS,
        )
        .await?;
    }
    api.settled(&study).await?;
    let page = Dashboard::of(server).await?;
    page.sign_in(&account.email).await?;
    page.visit(&format!("/studies/{}/analysis", study.summary.id)).await?;
    page.upload(
        "Upload tags",
        "tags.csv",
        b"who,age\nP0001,old\np0002,old\np0003,young\np0004,young\np0009,old",
    )
    .await?;
    page.wait_for_text("Not in this study (1): p0009").await?;
    page.push("Gaze").await?;
    page.choose("Split by", "Tag: age").await?;
    page.push("Side by side").await?;
    page.wait_for("[aria-label='The gaze of young']").await?;
    page.wait_for_text("2 participants").await?;
    page.shoot("dashboard-side-by-side").await?;
    page.push("Areas").await?;
    page.push("Rectangle").await?;
    page.wait_for_text("young less old").await?;
    let is_less = r"/old\s+(1\.\d\d)[^]*young less old\s+-\1 \(/";
    page.holds(&format!("{is_less}.test(document.querySelector('main').innerText)")).await?;
    page.control("Area").await?.scroll_into_view().await?;
    page.shoot("dashboard-differences").await?;
    page.finish().await
}
