//! A person in front of a screen, in one posture, one light and one mood.

use tacit_vision::{EyeView, Point, Side};

use crate::camera::Camera;
use crate::cover::{Cover, Sheet};
use crate::glasses::Worn;
use crate::light::Light;
use crate::moment::Moment;
use crate::person::Person;
use crate::photo::Photo;
use crate::random::Random;
use crate::scene::Scene;
use crate::space::{Turn, Vector};

/// Smaller eyes are traced with this many rays across, and then scaled down.
const MIN_RAYS_PER_EYE: f32 = 32.0;
/// The margin of a photo around the eye's view, in corner distances.
const MARGIN: f32 = 0.08;

#[derive(Clone, Copy, Debug)]
pub struct Sitting {
    person: Person,
    pub camera: Camera,
    light: Light,
    glasses: Option<Worn>,
    fringe: Option<Sheet>,
    head_rad: Point,
    roll_rad: f32,
    /// The screen's middle, and half of its size.
    screen_rad: Point,
    half_screen_rad: Point,
    /// The share of a glance that the head joins in.
    head_share: f32,
    /// How far the head moves besides.
    restlessness_rad: f32,
    /// How far alertness lifts the upper lid, and a smile or glare the lower.
    widening: f32,
    squint: f32,
    pupil_radius: f32,
    /// What this light adds to the errors of the landmarks.
    corners_error: [Point; 2],
    head_error_rad: Point,
}

impl Sitting {
    pub fn new(person: &Person, random: &mut Random) -> Self {
        let half_width_rad = random.between(0.3, 0.55);
        let half_screen_rad = Point::new(half_width_rad, 0.7 * half_width_rad);
        // Few cameras are below the screen.
        let below_camera = if random.chance(0.93) { 0.6 } else { -0.4 };
        let shift = random.normals(0.008, 0.008);
        Self {
            person: *person,
            camera: Camera::new(random),
            light: Light::new(random),
            glasses: person.glasses.map(|glasses| glasses.worn(random)),
            fringe: random.chance(0.05).then(|| Sheet::strands(random)),
            head_rad: person.posture_rad + random.normals(0.1, 0.08),
            roll_rad: random.normal(0.07),
            screen_rad: Point::new(0.0, below_camera * half_screen_rad.y)
                + random.normals(0.05, 0.04),
            half_screen_rad,
            head_share: random.up_to(0.4),
            restlessness_rad: random.between(0.02, 0.1),
            widening: random.normal(0.15) - random.up_to(0.3),
            squint: random.normal(0.07) + random.up_to(0.25),
            pupil_radius: person.pupil_radius + random.between(-0.4, 0.6),
            corners_error: [(); 2].map(|()| shift + random.normals(0.012, 0.008)),
            head_error_rad: random.normals(0.02, 0.03),
        }
    }

    /// The same posture and mood, in another light and before another camera.
    pub fn relit(&self, random: &mut Random) -> Self {
        let Self { camera, light, glasses, fringe, pupil_radius, corners_error, .. } =
            Self::new(&self.person, random);
        Self { camera, light, glasses, fringe, pupil_radius, corners_error, ..*self }
    }

    /// A look at some point of the screen, for the eye on the image's left.
    pub fn moment(&self, random: &mut Random) -> Moment {
        let glance_rad = self.half_screen_rad.map(|half| random.between(-half, half));
        Moment {
            gaze_rad: self.screen_rad + glance_rad,
            head_rad: self.head_rad
                + glance_rad * self.head_share
                + random.normals(1.0, 0.9) * self.restlessness_rad,
            roll_rad: self.roll_rad + random.normal(0.02),
            lids_lift: [
                self.widening + random.normal(0.2) - random.sometimes(0.04, 0.0, 2.0),
                self.squint + random.normal(0.1),
            ],
            side: Side::Left,
            cover: None,
        }
    }

    pub fn photograph(&self, moment: Moment, random: &mut Random) -> Photo {
        if moment.side == Side::Right {
            return self.photograph(moment.mirrored(), random).mirrored();
        }
        let scene = self.scene(moment, random);
        let [outer, inner] = self.found_corners(&scene, moment.cover, random);
        let (across, centre) = (inner - outer, (outer + inner) / 2.0);
        let px_per_mm = self.camera.eye_width_px / across.norm();
        let view = Point::new(EyeView::WIDTH, EyeView::HEIGHT).add_scalar(2.0 * MARGIN);
        let size_mm = across.abs() * view.x + across.yx().abs() * view.y;
        let size_px = (size_mm * px_per_mm).map(f32::ceil).add_scalar(1.0);
        let off_centre_px = Point::new(random.between(-0.5, 0.5), random.between(-0.5, 0.5));
        let top_left = centre - (size_px / 2.0 + off_centre_px) / px_per_mm;

        let rays = size_px * (MIN_RAYS_PER_EYE / self.camera.eye_width_px).max(1.0);
        let radiance =
            scene.render(top_left, size_px / px_per_mm, rays.x as usize, rays.y as usize);
        let misreading = &self.person.misreading;
        Photo {
            width: size_px.x as usize,
            pixels: self.camera.expose(&radiance, [size_px.x as usize, size_px.y as usize], random),
            corners: [outer, inner].map(|corner| (corner - top_left) * px_per_mm),
            head_rad: moment.head_rad.component_mul(&misreading.head_gain)
                + misreading.head_rad
                + self.head_error_rad
                + random.normals(0.012, 0.018),
        }
    }

    fn scene(&self, moment: Moment, random: &mut Random) -> Scene<'_> {
        let turn = Turn::new(moment.head_rad, moment.roll_rad);
        let gaze = Vector::towards(moment.gaze_rad);
        let gaze_in_head = turn.head_from_sight(gaze);
        let [widening, squint] = moment.lids_lift;
        let opening = self.person.lids.open(gaze_in_head, widening, squint);
        let is_shut = moment.cover == Some(Cover::Lid);
        Scene {
            person: &self.person,
            light: &self.light,
            turn,
            gaze,
            opening: if is_shut { opening.shut(random.up_to(1.2)) } else { opening },
            pupil_radius: self.pupil_radius + random.normal(0.15),
            brow_lift: widening + random.normal(0.5) - 1.6 * gaze_in_head.y,
            glasses: self.glasses,
            sheet: moment.cover.map_or(self.fringe, |cover| Sheet::of(cover, random)),
        }
    }

    /// Where a tracker would find the outer corner and the inner, in the sight's axes.
    fn found_corners(
        &self,
        scene: &Scene,
        cover: Option<Cover>,
        random: &mut Random,
    ) -> [Point; 2] {
        let Person { lids, relief, misreading, .. } = &self.person;
        let corners = lids.corners.map(|corner| {
            let on_skin = relief.at(corner.x, corner.y);
            let seen = scene.turn.sight_from_head(Vector { z: on_skin.z - 1.0, ..on_skin });
            Point::new(seen.x, seen.y)
        });
        let gaze = scene.turn.head_from_sight(scene.gaze);
        let jitter = misreading.jitter * (0.6 + 10.0 / self.camera.eye_width_px);
        let mut shift = misreading.corners_per_rad.component_mul(&Point::new(gaze.x, gaze.y))
            + random.normals(0.01, 0.01) * jitter;
        if cover == Some(Cover::Skin) {
            let up_or_down = if random.chance(0.5) { -1.0 } else { 1.0 };
            shift += Point::new(random.normal(0.3), up_or_down * random.between(0.75, 1.3));
        }
        let width = (corners[1] - corners[0]).norm();
        [0, 1].map(|end| {
            let own = misreading.corners[end] + self.corners_error[end];
            corners[end] + (shift + own + random.normals(0.013, 0.01) * jitter) * width
        })
    }
}
