// Package x86 decodes x86-64 and i386 machine code, in two steps.
//
// [Inst.Decode] finds an instruction's fields and length from the rules of the encoding alone, so it is right
// about instructions that nothing here has a name for. [Inst.Form] then looks the instruction up in the opcode
// tables, which are the one source for its text and for what it reads and writes. opcodes/README.md gives
// their notation. An opcode's rows are parsed when it is first met, so there is nothing to set up.
//
// The package knows nothing of listings, symbols or 16-bit code segments. Of APX it knows only the lengths.
package x86
