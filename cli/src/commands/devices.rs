//! `clspectra devices`

use anyhow::Result;
use clap::Args;
use clspectra::{Device, DeviceInfo};
use serde_json::{Value, json};

use super::DeviceChoice;
use crate::output;

const FORMAT_VERSION: u32 = 1;

#[derive(Args)]
pub struct Options {
    /// Print JSON, with each device's limits
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn run(self, choice: &DeviceChoice) -> Result<()> {
        let devices = Device::list()?;
        // The list is most needed when the chosen device does not open.
        let chosen = choice.open().map(|device| device.info().index());
        let is_chosen = |device: &DeviceInfo| chosen.as_ref().is_ok_and(|&i| i == device.index());
        let profile = |device: &DeviceInfo| match choice.builder().profile_of(device).is_measured()
        {
            true => "measured",
            false => "estimated",
        };
        output::print(&if self.json {
            let devices: Vec<Value> =
                devices.iter().map(|d| describe(d, profile(d), is_chosen(d))).collect();
            format!("{:#}\n", json!({ "format_version": FORMAT_VERSION, "devices": devices }))
        } else {
            let mark = |device| if is_chosen(device) { '*' } else { ' ' };
            let line = |d| format!("{} {}: {d}, profile {}\n", mark(d), d.index(), profile(d));
            devices.iter().map(line).collect()
        })?;
        chosen?;
        Ok(())
    }
}

fn describe(device: &DeviceInfo, profile: &str, is_chosen: bool) -> Value {
    json!({
        "index": device.index(),
        "selected": is_chosen,
        "name": device.name(),
        "vendor": device.vendor(),
        "kind": device.kind().to_string(),
        "platform": device.platform(),
        "driver": device.driver(),
        "opencl_version": device.opencl_version(),
        "supports_f64": device.supports_f64(),
        "compute_units": device.compute_units(),
        "max_group_size": device.max_group_size(),
        "global_memory": device.global_memory(),
        "local_memory": device.local_memory(),
        "max_allocation": device.max_allocation(),
        "profile": profile,
        "why_unusable": device.why_unusable(),
    })
}
