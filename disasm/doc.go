// Package disasm splits machine code into instructions and gives them text.
//
// An instruction is data, not text. [Decode] finds each one's length, flow and target from its bytes alone,
// so they are the same whichever disassembler is installed. A [Chain] of backends then supplies the text,
// each filling in what the ones before it declined.
//
// The package knows nothing of files or symbols: the caller names the targets.
package disasm
