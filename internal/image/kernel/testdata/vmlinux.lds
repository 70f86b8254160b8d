SECTIONS {
	. = BASE;
	.text : { _text = .; . += 64; *(.text*) _etext = .; }
	. = BASE + 0x4000;
	.data : { *(.data*) }
	.notes : { *(.note*) }
}
