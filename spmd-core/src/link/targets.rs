//! Which targets a kernel is compiled for.

use crate::isa::Isa;
use crate::options::{Family, KernelOptions, Platform, Target, TargetChoice, Width};
use crate::system::Machine;

/// From the best to the least. With `needs_gang`, the last runs on any CPU.
pub fn choose(
    options: &KernelOptions,
    platform: &Platform,
    machine: &Machine,
    needs_gang: bool,
) -> Vec<(Isa, Option<Width>)> {
    let by_default = Target::ALL.iter().filter(|&&target| machine.has_by_default(target));
    let mut choices: Vec<TargetChoice> = listed(options, platform)
        .cloned()
        .unwrap_or_else(|| by_default.map(|&target| target.into()).collect());
    choices.retain(|&TargetChoice { target, .. }| {
        let can_be_reached = machine.detects || machine.guarantees(target);
        target != Target::Generic1 && machine.arch.has(target) && can_be_reached
    });
    // Only a cap could lead to a target below one that every CPU runs.
    let floor = choices.iter().rposition(|choice| machine.guarantees(choice.target));
    // Lane-aware code may rest on its width, so only its own list can give it another.
    let compiled = |&TargetChoice { target, width }: &TargetChoice| {
        let is_own = options.targets.is_some() && target.family() != Family::Generic;
        let width = if is_own { width.or(options.width) } else { options.width.or(width) };
        (Isa::on(target, machine.arch), width)
    };
    let fallback = needs_gang.then(|| (Isa::on(Target::Generic1, machine.arch), options.width));
    choices[floor.unwrap_or(0)..].iter().rev().map(compiled).chain(fallback).collect()
}

/// Whether a kernel asks for more than `generic-1`, on any architecture.
pub fn wants_vectors(options: &KernelOptions, platform: &Platform) -> bool {
    listed(options, platform).is_none_or(|choices| *choices != [Target::Generic1.into()])
}

fn listed<'a>(options: &'a KernelOptions, platform: &'a Platform) -> Option<&'a Vec<TargetChoice>> {
    options.targets.as_ref().or(platform.default_targets.as_ref())
}
