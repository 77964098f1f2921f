//! Ray's version, as the manifest states it and as an image's tag hints at it.

use std::fmt;

use crate::document::text::{ByteSet, leading_number};
use crate::document::{Lookup, Node};
use crate::kube::image::Image;
use crate::workload::ray::{RayCluster, RayGroup};

static IN_WORD: ByteSet = ByteSet::ALPHANUMERIC.and(b"._");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u64, pub u64, pub u64);

impl Version {
    /// As KubeRay reads `rayVersion`: two or more numbers, with anything after them.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let text = text.strip_prefix('v').unwrap_or(text);
        let (major, rest) = leading_number(text)?;
        let (minor, rest) = leading_number(rest.strip_prefix('.')?)?;
        let patch = rest.strip_prefix('.').and_then(leading_number).map_or(0, |(patch, _)| patch);
        Some(Self(major.into(), minor.into(), patch.into()))
    }

    pub fn declared(cluster: RayCluster) -> Option<Self> {
        Self::parse(cluster.get("rayVersion").str()?)
    }

    /// What a group most likely runs: the word of Ray's own image, or else the manifest's.
    pub fn running(group: RayGroup, cluster: RayCluster) -> Option<Self> {
        let tagged = RayImage::of(group).filter(|image| image.is_official).and_then(|image| image.version);
        tagged.or_else(|| Self::declared(cluster))
    }

    pub fn without_patch(self) -> Self {
        Self(self.0, self.1, 0)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// An image that is named as Ray's are, such as `rayproject/ray:2.46.0-py311-gpu`.
#[derive(Clone, Copy, Debug)]
pub struct RayImage<'a> {
    pub node: Node<'a>,
    /// Absent for `nightly`, `latest` and tags of a site's own.
    pub version: Option<Version>,
    /// The digits of the minor version, where the tag names one: "11" in `py311`.
    pub python_minor: Option<&'a str>,
    /// Ray's makers built it, and no digest overrules the tag.
    pub is_official: bool,
}

impl<'a> RayImage<'a> {
    pub fn of(group: RayGroup<'a>) -> Option<Self> {
        Self::read(group.ray_container().get("image")?)
    }

    pub fn read(node: Node<'a>) -> Option<Self> {
        let image =
            Some(Image::split(node.str()?)).filter(|image| matches!(image.name(), "ray" | "ray-ml" | "ray-llm"))?;
        let tag = image.tag.unwrap_or_default();
        let numbers = tag.split_once('-').map_or(tag, |(numbers, _)| numbers);
        let has_three_numbers = numbers.bytes().filter(|&byte| byte == b'.').count() >= 2;
        let owner =
            image.path.rsplit_once('/').map(|(folder, _)| folder.rsplit_once('/').map_or(folder, |(_, last)| last));
        Some(Self {
            node,
            version: Version::parse(tag).filter(|version| has_three_numbers && matches!(version.0, 1..=3)),
            python_minor: IN_WORD.runs(tag).find_map(|word| word.strip_prefix("py3")).filter(|minor| !minor.is_empty()),
            is_official: image.digest.is_none() && matches!(owner, Some("rayproject" | "anyscale")),
        })
    }
}
