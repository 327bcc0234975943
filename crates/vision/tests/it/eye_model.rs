//! The eye model on rendered people that it was not trained on. This shows that it is wired up as
//! it was trained, and says nothing of real eyes.

use tacit_eyes::{Cover, Moment, Person, Random, Sitting};
use tacit_gaze::sample::{EMBEDDING, EyeEstimate};
use tacit_gaze::statistics::mean;
use tacit_vision::{EyeModel, EyeView, Point, Side};

/// The estimate and the true gaze for ten frames of each person, each from a sitting of its own.
fn people(count: u64, change: impl Fn(Moment) -> Moment) -> Vec<[(EyeEstimate, Point); 10]> {
    let model = EyeModel::load().expect("the weights load");
    let frames = |seed| {
        let random = &mut Random::new(seed);
        let person = Person::new(random);
        [(); 10].map(|()| {
            let sitting = Sitting::new(&person, random);
            let moment = change(sitting.moment(random));
            let photo = sitting.photograph(moment, random);
            let view = EyeView::new(photo.corners, moment.side);
            let [estimate] =
                model.estimate(&photo.frame(), [view], photo.head_rad).expect("it runs");
            (estimate, moment.gaze_rad)
        })
    };
    (0..count).map(frames).collect()
}

/// Each frame's miss without its person's mean miss, and its expected deviation.
fn misses(people: &[[(EyeEstimate, Point); 10]]) -> Vec<(Point, Point)> {
    let miss = |(estimate, truth): &(EyeEstimate, Point)| Point::from(estimate.angles_rad) - truth;
    let of_person = |frames: &[(EyeEstimate, Point); 10]| {
        let usual = mean(frames.iter().map(miss));
        frames.each_ref().map(|frame| (miss(frame) - usual, frame.0.deviation_rad.into()))
    };
    people.iter().flat_map(of_person).collect()
}

#[test]
fn it_finds_the_gaze_of_either_eye_however_the_head_is_tilted() {
    for side in [Side::Left, Side::Right] {
        for roll_rad in [-0.5, 0.0, 0.5] {
            let people = people(40, |moment| Moment { side, roll_rad, ..moment });
            let error_deg = mean(misses(&people).iter().map(|(miss, _)| miss.norm())).to_degrees();
            // Guessing gives 14, and a tilt that is not undone 7.
            assert!(error_deg < 4.5, "{error_deg} for {side:?} at {roll_rad}");
        }
    }
}

#[test]
fn its_deviation_is_about_that_of_its_misses_and_tells_the_worse_frames() {
    let mut misses = misses(&people(100, |moment| moment));
    for axis in 0..2 {
        let ratio = mean(misses.iter().map(|(miss, sd)| (miss[axis] / sd[axis]).powi(2))).sqrt();
        assert!((0.7..1.3).contains(&ratio), "{ratio} on axis {axis}");
    }
    misses.sort_by(|a, b| a.1.norm().total_cmp(&b.1.norm()));
    let [sure, unsure] =
        [&misses[..250], &misses[750..]].map(|part| mean(part.iter().map(|(miss, _)| miss.norm())));
    assert!(unsure > 1.4 * sure, "{sure} and {unsure}");
}

#[test]
fn an_open_eye_is_present_and_a_covered_one_is_not() {
    let presence = |cover| {
        let people = people(20, |moment| Moment { cover, ..moment });
        mean(people.as_flattened().iter().map(|(estimate, _)| estimate.presence))
    };
    assert!(presence(None) > 0.95, "{}", presence(None));
    for cover in Cover::ALL {
        assert!(presence(Some(cover)) < 0.25, "{} under {cover:?}", presence(Some(cover)));
    }
}

#[test]
fn each_component_of_the_embedding_has_a_deviation_near_32() {
    let people = people(100, |moment| moment);
    for component in 0..EMBEDDING {
        let values =
            people.as_flattened().iter().map(|frame| f32::from(frame.0.embedding[component]));
        let deviation = mean(values.map(|value| value * value)).sqrt();
        assert!((25.0..40.0).contains(&deviation), "{deviation} for component {component}");
    }
}
