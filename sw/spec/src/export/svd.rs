//! CMSIS-SVD.

use svd_rs::{
    AddressBlock, AddressBlockUsage, Device, FieldInfo, PeripheralInfo, PeripheralInfoBuilder,
    ReadAction, RegisterCluster, RegisterInfo, RegisterProperties, SvdError, ValidateLevel::Strict,
};

use super::CHANGED_BY_READS;
use crate::{
    Field,
    map::{Access, BLOCKS, Block, Register, Window, identity},
};

type Result<T> = std::result::Result<T, SvdError>;

/// The register map as CMSIS-SVD. A block's registers are one peripheral, and each window another.
pub fn svd() -> String {
    let Ok(text) = svd_encoder::encode(&device().expect("the register map is valid SVD"));
    text + "\n"
}

fn device() -> Result<Device> {
    let blocks = BLOCKS.iter().filter(|block| !block.registers.is_empty()).map(block);
    let windows = BLOCKS.iter().flat_map(|block| block.windows).map(window);
    let peripherals = blocks.chain(windows).map(|it| Ok(it?.build(Strict)?.single()));
    Device::builder()
        .schema_version("1.3".into())
        .no_namespace_schema_location("CMSIS-SVD.xsd".into())
        .name("TROOP".into())
        .version(identity::VERSION_VALUE.to_string())
        .description("A Troop station".into())
        .address_unit_bits(8)
        .width(32)
        .default_register_properties(RegisterProperties::new().size(Some(32)))
        .peripherals(peripherals.collect::<Result<_>>()?)
        .build(Strict)
}

fn block(block: &Block) -> Result<PeripheralInfoBuilder> {
    let registers = block.registers.iter().map(|it| register(it, block.base));
    let words = block.registers.len() as u32;
    Ok(peripheral(block.name, block.base, words, AddressBlockUsage::Registers)?
        .registers(Some(registers.collect::<Result<_>>()?)))
}

fn window(window: &Window) -> Result<PeripheralInfoBuilder> {
    Ok(peripheral(window.name, window.base, window.words, AddressBlockUsage::Buffer)?
        .description(Some(window.doc.into()))
        .default_register_properties(access(window.access)))
}

fn peripheral(
    name: &str,
    base: u32,
    words: u32,
    usage: AddressBlockUsage,
) -> Result<PeripheralInfoBuilder> {
    let span = AddressBlock::builder().offset(0).size(4 * words).usage(usage).build(Strict)?;
    let peripheral = PeripheralInfo::builder().name(name.to_uppercase());
    Ok(peripheral.base_address(base.into()).address_block(Some(vec![span])))
}

fn register(register: &Register, base: u32) -> Result<RegisterCluster> {
    let fields = register.fields.iter().map(field).collect::<Result<Vec<_>>>()?;
    let info = RegisterInfo::builder()
        .name(register.name.to_uppercase())
        .description(Some(register.doc.into()))
        .address_offset(register.address - base)
        .properties(access(register.access))
        .read_action(CHANGED_BY_READS.contains(register).then_some(ReadAction::ModifyExternal))
        .fields((!fields.is_empty()).then_some(fields));
    Ok(info.build(Strict)?.single().into())
}

fn field(field: &Field) -> Result<svd_rs::Field> {
    let info = FieldInfo::builder().name(field.name.to_uppercase());
    let info = info.description(Some(field.doc.into()));
    Ok(info.bit_offset(field.offset).bit_width(field.width).build(Strict)?.single())
}

fn access(access: Access) -> RegisterProperties {
    RegisterProperties::new().access(Some(match access {
        Access::ReadOnly => svd_rs::Access::ReadOnly,
        Access::WriteOnly => svd_rs::Access::WriteOnly,
        Access::ReadWrite => svd_rs::Access::ReadWrite,
    }))
}
