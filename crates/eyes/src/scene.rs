//! Traces parallel rays from the camera to one eye at one moment.

use rten_simd::{Isa, SimdOp};
use tacit_gaze::attention::Grid;
use tacit_vision::Point;

use crate::cover::Sheet;
use crate::face::{Opening, Place};
use crate::glasses::Worn;
use crate::light::{Lamp, Light, Lit};
use crate::person::Person;
use crate::shapes::{bump, mix, positive};
use crate::space::{Turn, Vector};

pub struct Scene<'a> {
    pub person: &'a Person,
    pub light: &'a Light,
    pub turn: Turn,
    /// In the sight's axes.
    pub gaze: Vector,
    pub opening: Opening,
    pub pupil_radius: f32,
    pub brow_lift: f32,
    pub glasses: Option<Worn>,
    pub sheet: Option<Sheet>,
}

/// The light that reaches the camera from a point, by the way it was given back.
#[derive(Clone, Copy, Default)]
struct Shading {
    on_skin: f32,
    sheen: f32,
    on_eyeball: f32,
    glint: f32,
}

impl Scene<'_> {
    /// The radiance over a rectangle in the sight's axes, with this many rays across and down.
    pub fn render(&self, top_left: Point, size: Point, columns: usize, rows: usize) -> Grid {
        let along = |start: f32, length: f32, ray: usize, rays: usize| {
            start + length * (ray as f32 + 0.5) / rays as f32
        };
        let xs = Grid::from_fn(columns, rows, |x, _| along(top_left.x, size.x, x, columns));
        let ys = Grid::from_fn(columns, rows, |_, y| along(top_left.y, size.y, y, rows));
        let mut picture = Grid::zeros(columns, rows);
        Rays { scene: self, xs: xs.values(), ys: ys.values(), radiances: picture.values_mut() }
            .dispatch();
        picture
    }

    /// The radiance of the face under the ray through `at`.
    #[inline(always)]
    fn face(&self, at: Vector) -> f32 {
        let Self { person, light, turn, .. } = self;
        let to_camera = turn.head_from_sight(Vector::TO_CAMERA);
        let point = person.relief.hit(turn.head_from_sight(at), to_camera);
        let place = self.opening.place(point);
        let patch =
            person.skin.patch(point, place, turn.head_from_sight(self.gaze).y, self.brow_lift);
        let normal = person.relief.slope(point).moved(patch.tilt, 1.0).normalised();
        let normal = turn.sight_from_head(normal);
        let eyeball = person.eyeball.surface(at, self.gaze, self.pupil_radius, patch.grain);

        let in_socket = bump(point.x - 6.0, 30.0) * bump(point.y + 3.0, 16.0);
        let ambient = light.ambient * (1.0 - light.socket_shade * in_socket);
        let mut shading = Shading {
            on_skin: ambient * positive(1.0 + light.ambient_lean.dot(normal)),
            on_eyeball: ambient * positive(1.0 + light.ambient_lean.dot(eyeball.normal)),
            ..Shading::default()
        };
        let normals = [normal, eyeball.normal, eyeball.on_cornea];
        self.add_lamp(&mut shading, &light.lamps[0], point, place, normals);
        self.add_lamp(&mut shading, &light.lamps[1], point, place, normals);
        self.add_lamp(&mut shading, &light.lamps[2], point, place, normals);

        let room = light.mirrored_room * shading.on_eyeball * (1.0 + light.pattern(at));
        let of_eyeball = person.eyeball.framed(eyeball.albedo, place, light.lid_shadow)
            * shading.on_eyeball
            + eyeball.iris * (shading.glint + room);
        let of_skin = patch.albedo * shading.on_skin + person.skin.shine * shading.sheen;
        mix(of_skin, of_eyeball, place.openness()) * patch.past_lashes * light.dapple(at)
    }

    #[inline(always)]
    fn add_lamp(
        &self,
        shading: &mut Shading,
        lamp: &Lamp,
        point: Vector,
        place: Place,
        normals: [Vector; 3],
    ) {
        let [skin, eyeball, cornea] = normals;
        let to_lamp = self.turn.head_from_sight(lamp.direction);
        let power = lamp.power * self.person.relief.exposure(point, to_lamp, lamp.softness);
        shading.on_skin += power * lamp.matt(skin);
        shading.sheen += power * lamp.sheen(skin);
        let power = power * self.person.eyeball.exposure(place, to_lamp);
        shading.on_eyeball += power * lamp.matt(eyeball);
        shading.glint += power * lamp.glint(cornea);
    }
}

/// Rays that are traced with the widest instructions that the processor has.
struct Rays<'a> {
    scene: &'a Scene<'a>,
    xs: &'a [f32],
    ys: &'a [f32],
    radiances: &'a mut [f32],
}

impl SimdOp for Rays<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        trace(self.scene, self.xs, self.ys, self.radiances);
    }
}

#[inline(always)]
fn trace(scene: &Scene, xs: &[f32], ys: &[f32], radiances: &mut [f32]) {
    // Copies, which the compiler can tell that no ray changes.
    let (person, light) = (*scene.person, *scene.light);
    let scene = Scene { person: &person, light: &light, ..*scene };
    let rays = || xs.iter().zip(ys).map(|(&x, &y)| Vector::new(x, y, 0.0));
    for (radiance, at) in radiances.iter_mut().zip(rays()) {
        *radiance = scene.face(at);
    }
    let white = light.level();
    let skin = white * person.skin.albedo;
    if let Some(glasses) = scene.glasses {
        let to_camera = scene.turn.head_from_sight(Vector::TO_CAMERA);
        for (radiance, at) in radiances.iter_mut().zip(rays()) {
            let point = scene.turn.head_from_sight(at).moved(to_camera, 10.0);
            let lit = Lit { white, skin, pattern: light.pattern(at) };
            *radiance = glasses.over(*radiance, point, to_camera, lit);
        }
    }
    if let Some(sheet) = scene.sheet {
        for (radiance, at) in radiances.iter_mut().zip(rays()) {
            let gain = light.dapple(at);
            let lit = Lit { white: white * gain, skin: skin * gain, pattern: 0.0 };
            *radiance = sheet.over(*radiance, at, lit);
        }
    }
}
