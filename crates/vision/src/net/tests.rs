//! The kernels against the definitions, written as plain loops.

use proptest::prelude::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Network, Workspace};
use crate::bundle::{Convolution, Graph, Layer, Operation};

struct Plain {
    side: usize,
    channels: usize,
    data: Vec<f32>,
}

impl Plain {
    fn at(&self, x: isize, y: isize, channel: usize) -> f32 {
        let inside = [x, y].iter().all(|at| (0..self.side as isize).contains(at));
        if !inside || channel >= self.channels {
            return 0.0;
        }
        self.data[(y as usize * self.side + x as usize) * self.channels + channel]
    }
}

fn by_definition(layer: &Layer, values: &[Plain], x: usize, y: usize, channel: usize) -> f32 {
    let input = &values[layer.input];
    let stride = input.side / layer.side;
    let under = |kernel: usize, tap: usize, channel| {
        let padding = ((layer.side - 1) * stride + kernel).saturating_sub(input.side);
        let place = |at, tap| (at * stride + tap) as isize - (padding / 2) as isize;
        input.at(place(x, tap % kernel), place(y, tap / kernel), channel)
    };
    match &layer.operation {
        Operation::MaxPool => (0..4).map(|tap| under(2, tap, channel)).fold(f32::MIN, f32::max),
        Operation::Depthwise { weights, bias } => {
            let term = |tap| under(3, tap, channel) * weights[tap * layer.channels + channel];
            bias[channel] + (0..9).map(term).sum::<f32>()
        }
        Operation::Convolution(Convolution { kernel, weights, scales, bias, residual, slopes }) => {
            let length = kernel * kernel * input.channels;
            let term = |i| {
                under(*kernel, i / input.channels, i % input.channels)
                    * f32::from(weights[channel * length + i])
            };
            let sum = (0..length).map(term).sum::<f32>() * scales[channel]
                + bias[channel]
                + residual.map_or(0.0, |value| values[value].at(x as isize, y as isize, channel));
            slopes.as_ref().filter(|_| sum < 0.0).map_or(sum, |slopes| sum * slopes[channel])
        }
    }
}

fn numbers(rng: &mut StdRng, count: usize) -> Vec<f32> {
    (0..count).map(|_| rng.random_range(-1.0..1.0)).collect()
}

/// Every kind of layer that the real networks have, ending in a map of side `side`.
fn random_graph(rng: &mut StdRng, side: usize, channels: usize, first_kernel: usize) -> Graph {
    let wide = channels + 9;
    let mut convolution = |kernel: usize, from: usize, to: usize, residual| {
        let length = kernel * kernel * from;
        Operation::Convolution(Convolution {
            kernel,
            weights: (0..length * to).map(|_| rng.random()).collect(),
            scales: vec![0.01 / (length as f32).sqrt(); to],
            bias: numbers(rng, to),
            residual,
            slopes: (kernel != 2).then(|| numbers(rng, to)),
        })
    };
    let first = convolution(first_kernel, 3, channels, None);
    let widen = convolution(1, channels, wide, Some(4));
    let halve = convolution(2, channels, 5, None);
    let mut depthwise = || Operation::Depthwise {
        weights: numbers(rng, 9 * channels),
        bias: numbers(rng, channels),
    };
    let layer = |input, side, channels, operation| Layer { input, side, channels, operation };
    let layers = vec![
        layer(0, 2 * side, channels, first),
        layer(1, 2 * side, channels, depthwise()),
        layer(2, side, channels, depthwise()),
        layer(1, side, channels, Operation::MaxPool),
        layer(3, side, wide, widen),
        layer(2, side, 5, halve),
    ];
    Graph { input_side: 4 * side, layers, outputs: vec![vec![5, 6]] }
}

proptest! {
    #[test]
    fn a_network_computes_what_its_layers_define(
        seed: u64, side in 1..6_usize, channels in 1..40_usize, kernel in 1..6_usize,
    ) {
        let mut rng = StdRng::seed_from_u64(seed);
        let graph = random_graph(&mut rng, side, channels, kernel);
        let image = numbers(&mut rng, 3 * graph.input_side.pow(2));
        let network = Network::new(&graph).unwrap();
        let outputs = network
            .run(&mut Workspace::default(), |input| input.as_flattened_mut().copy_from_slice(&image));

        let mut values = vec![Plain { side: graph.input_side, channels: 3, data: image }];
        for layer @ &Layer { side, channels, .. } in &graph.layers {
            let result = |i: usize| {
                by_definition(layer, &values, i / channels % side, i / channels / side, i % channels)
            };
            let data = (0..side * side * channels).map(result).collect();
            values.push(Plain { side, channels, data });
        }
        let expected = [values[5].data.as_slice(), &values[6].data].concat();
        prop_assert_eq!(outputs[0].len(), expected.len());
        for (found, expected) in outputs[0].iter().zip(expected) {
            prop_assert!((found - expected).abs() < 1e-3, "{found} against {expected}");
        }
    }

    #[test]
    fn a_damaged_graph_is_refused_or_runs(seed: u64, layer in 0..6_usize, number in 0..20_usize) {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut graph = random_graph(&mut rng, 2, 7, 3);
        let Layer { input, side, channels, .. } = &mut graph.layers[layer];
        *[input, side, channels][rng.random_range(0..3)] = number;
        if let Some(network) = Network::new(&graph) {
            let outputs = network.run(&mut Workspace::default(), |input| input.fill([0.5; 3]));
            prop_assert_eq!(vec![outputs[0].len()], network.output_lengths());
        }
    }
}
