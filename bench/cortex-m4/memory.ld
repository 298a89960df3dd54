/* QEMU's mps2-an386. The emulator loads .data in place, so nothing needs copying. */
MEMORY {
    FLASH (rx) : ORIGIN = 0, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .data : { *(.data*) } > RAM
    .bss : { *(.bss*) } > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
ENTRY(reset)
