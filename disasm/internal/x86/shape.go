package x86

// A shape says what follows an opcode. The maps below have one letter for each.
const (
	shapeBare      = '.'
	shapeModRM     = 'm'
	shapeRegisters = 'r' // a ModRM that names registers whatever its mod field says
	shapeByte      = 'b' // the lower-case letters from here on are immediates, and the capitals add a ModRM
	shapeModRMByte = 'B'
	shapeWord      = 'w'
	shapeModRMWord = 'W'
	shapeFull      = 'z' // two bytes or four, by the operand size
	shapeModRMFull = 'Z'
	shapeModRMLong = 'D' // always four
	shapeWide      = 'v' // two, four or eight
	shapeEnter     = 'e' // a word and a byte
	shapeFar       = 'f' // an offset and a segment
	shapeOffset    = 'o' // an absolute address
	shapeTest      = 'T' // F6 and F7, where only test has an immediate
	shapePrefix    = 'p'
	shapeEscape    = '^' // it leads, or may lead, to another map
	shapeInvalid   = 'x'
)

const shapes32 = "" +
	"mmmmbz..mmmmbz.^" + // 00
	"mmmmbz..mmmmbz.." + // 10
	"mmmmbzp.mmmmbzp." + // 20
	"mmmmbzp.mmmmbzp." + // 30
	"................" + // 40
	"................" + // 50
	"..^mppppzZbB...." + // 60
	"bbbbbbbbbbbbbbbb" + // 70
	"BZBBmmmmmmmmmmm^" + // 80
	"..........f....." + // 90
	"oooo....bz......" + // a0
	"bbbbbbbbvvvvvvvv" + // b0
	"BBw.^^BZe.w..b.." + // c0
	"mmmmbbx.mmmmmmmm" + // d0
	"bbbbbbbbzzfb...." + // e0
	"p.pp..TT......mm" //   f0

const shapes64 = "" +
	"mmmmbzxxmmmmbzx^" + // 00
	"mmmmbzxxmmmmbzxx" + // 10
	"mmmmbzpxmmmmbzpx" + // 20
	"mmmmbzpxmmmmbzpx" + // 30
	"pppppppppppppppp" + // 40
	"................" + // 50
	"xx^mppppzZbB...." + // 60
	"bbbbbbbbbbbbbbbb" + // 70
	"BZxBmmmmmmmmmmm^" + // 80
	"..........x....." + // 90
	"oooo....bz......" + // a0
	"bbbbbbbbvvvvvvvv" + // b0
	"BBw.^^BZe.w..bx." + // c0
	"mmmmx^x.mmmmmmmm" + // d0
	"bbbbbbbbzzxb...." + // e0
	"p.pp..TT......mm" //   f0

const shapes0F = "" +
	"mmmmx.....x.xm.^" + // 00
	"mmmmmmmmmmmmmmmm" + // 10
	"rrrrrxrxmmmmmmmm" + // 20
	"......x.^x^xxxxx" + // 30
	"mmmmmmmmmmmmmmmm" + // 40
	"mmmmmmmmmmmmmmmm" + // 50
	"mmmmmmmmmmmmmmmm" + // 60
	"BBBBmmm.^mxxmmmm" + // 70
	"zzzzzzzzzzzzzzzz" + // 80
	"mmmmmmmmmmmmmmmm" + // 90
	"...mBmmm...mBmmm" + // a0
	"mmmmmmmmmmBmmmmm" + // b0
	"mmBmBBBm........" + // c0
	"mmmmmmmmmmmmmmmm" + // d0
	"mmmmmmmmmmmmmmmm" + // e0
	"mmmmmmmmmmmmmmmm" //   f0

// vectorShape returns the shape of an opcode after a VEX, EVEX or XOP prefix.
func vectorShape(m Map, opcode byte) byte {
	switch m {
	case Map0F:
		if opcode == 0x77 { // vzeroupper and vzeroall
			return shapeBare
		}
		if shapes0F[opcode] == shapeModRMByte {
			return shapeModRMByte
		}
		return shapeModRM
	case Map0F38, 5, 6, 9:
		return shapeModRM
	case Map0F3A, 8:
		return shapeModRMByte
	case 7, 10:
		return shapeModRMLong
	case 4: // APX's promotions of integer instructions
		switch opcode {
		case 0x24, 0x2c, 0x6b, 0x80, 0x83, 0xc0, 0xc1:
			return shapeModRMByte
		case 0x69, 0x81:
			return shapeModRMFull
		case 0xf6, 0xf7:
			return shapeTest
		}
		return shapeModRM
	}
	return shapeInvalid
}
