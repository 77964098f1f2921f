//! The families of node images that eksctl knows.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AmiFamily {
    AmazonLinux2023,
    AmazonLinux2,
    Bottlerocket,
    Ubuntu,
    Windows,
}

pub const AMI_FAMILIES: [(&str, AmiFamily); 18] = [
    ("AmazonLinux2023", AmiFamily::AmazonLinux2023),
    ("AmazonLinux2", AmiFamily::AmazonLinux2),
    ("Bottlerocket", AmiFamily::Bottlerocket),
    ("BottlerocketFips", AmiFamily::Bottlerocket),
    ("Ubuntu2604", AmiFamily::Ubuntu),
    ("Ubuntu2404", AmiFamily::Ubuntu),
    ("Ubuntu2204", AmiFamily::Ubuntu),
    ("Ubuntu2004", AmiFamily::Ubuntu),
    ("UbuntuPro2604", AmiFamily::Ubuntu),
    ("UbuntuPro2404", AmiFamily::Ubuntu),
    ("UbuntuPro2204", AmiFamily::Ubuntu),
    ("UbuntuPro2004", AmiFamily::Ubuntu),
    ("WindowsServer2025CoreContainer", AmiFamily::Windows),
    ("WindowsServer2025FullContainer", AmiFamily::Windows),
    ("WindowsServer2022CoreContainer", AmiFamily::Windows),
    ("WindowsServer2022FullContainer", AmiFamily::Windows),
    ("WindowsServer2019CoreContainer", AmiFamily::Windows),
    ("WindowsServer2019FullContainer", AmiFamily::Windows),
];

impl AmiFamily {
    /// eksctl ignores case.
    pub fn parse(name: &str) -> Option<Self> {
        AMI_FAMILIES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, family)| family)
    }

    /// It comes in builds with the drivers for NVIDIA and Neuron devices.
    pub fn has_drivers(self) -> bool {
        !matches!(self, Self::Ubuntu | Self::Windows)
    }
}

impl fmt::Display for AmiFamily {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::AmazonLinux2023 => "Amazon Linux 2023",
            Self::AmazonLinux2 => "Amazon Linux 2",
            Self::Bottlerocket => "Bottlerocket",
            Self::Ubuntu => "Ubuntu",
            Self::Windows => "Windows",
        })
    }
}
