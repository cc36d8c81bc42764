/* DWARF's codes for the unwind rules that the assembler has no directive for. */
#pragma once

/* Rules. Each is followed by its register, if any, the expression's size, and the expression. */
#define DEF_CFA_EXPRESSION 0x0f
#define EXPRESSION 0x10     /* gives the address of the register's value */
#define VAL_EXPRESSION 0x16 /* gives the value */

/* Operations of an expression. For a register's rule, it starts with the CFA on its stack. */
#define CONST_8_SIGNED 0x09
#define CONST_32 0x0c
#define CONST_64 0x0e
#define DUP 0x12
#define AND 0x1a
#define MINUS 0x1c
#define PLUS 0x22
#define ADD(small) 0x23, small
#define SHL 0x24
#define GE 0x2a
#define LIT(small) (0x30 + (small))
#define BREG(number) (0x70 + (number)) /* that register plus the offset that follows */
#define MINUS_2 0x7e                   /* as such an offset */
#define LOAD_32 0x94, 4
