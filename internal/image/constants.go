package image

import "github.com/hotasm/hotasm/disasm"

// Table returns count numbers of width bytes each, such as a jump table holds, or as many as the image has.
func (img *Image) Table(addr disasm.Addr, width, count int) []uint64 {
	data, err := img.Code(addr, addr+disasm.Addr(width*count))
	if err != nil {
		return nil
	}
	order := img.Arch.ByteOrder()
	numbers := make([]uint64, len(data.Bytes)/width)
	for i := range numbers {
		switch b := data.Bytes[i*width:]; width {
		case 1:
			numbers[i] = uint64(b[0])
		case 2:
			numbers[i] = uint64(order.Uint16(b))
		case 4:
			numbers[i] = uint64(order.Uint32(b))
		case 8:
			numbers[i] = order.Uint64(b)
			if numbers[i] == 0 && img.Pointer != nil {
				numbers[i] = uint64(img.Pointer(addr + disasm.Addr(i*width)))
			}
		}
	}
	return numbers
}
