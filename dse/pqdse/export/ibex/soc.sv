// Ibex on an SRAM, which is bench.cpp's, and with PQDSE_BLOCK an exported set beside it. With PQDSE_BANKS that
// has ports to the SRAM's banks. The host goes first, and has its word a cycle later.
//
// While the host waits at the doorbell, lines of stdin read and write the SRAM: see machine.py.
module soc #(
    parameter int Multiplier = 0,
    parameter bit BranchTargetALU = 0,
    parameter bit WritebackStage = 0,
    parameter logic [31:0] BlockBase = 0,
    parameter int ControlBits = 13,
    // What the block's data port sees, from the SoC preset.
    parameter int ReadCycles = 1,
    parameter int WriteCycles = 1,
    parameter int BeatCycles = 1
) (
    input logic clk_i,
    input logic rst_ni,
    input logic [31:0] boot_addr_i,
    output logic retired,
    output logic ends,
    output logic [31:0] instruction,
    output logic [31:0] pc,
    output logic [4:0] written,  // the register, and its value
    output logic [31:0] value
);
  // Gives the word as it was, and writes the bytes that are enabled.
  import "DPI-C" function int sram(input int address, input int enables, input int data);

  logic host_req, host_we, irq, to_sram, sram_rvalid, s_obi_gnt, s_obi_rvalid, awaits_block;
  logic [3:0] host_be;
  logic [31:0] instr_addr, host_addr, host_wdata, sram_rdata, s_obi_rdata;

  system #(
      .Multiplier(Multiplier), .BranchTargetALU(BranchTargetALU), .WritebackStage(WritebackStage), .HasBus(1)
  ) host (
      .clk_i, .rst_ni, .boot_addr_i, .irq_external_i(irq),
      .instr_req_o(), .instr_addr_o(instr_addr), .instr_word_i(sram(instr_addr, 0, 0)),
      .data_req_o(host_req), .data_we_o(host_we), .data_be_o(host_be), .data_addr_o(host_addr),
      .data_wdata_o(host_wdata), .data_word_i(awaits_block ? s_obi_rdata : sram_rdata),
      .bus_gnt_i(to_sram || s_obi_gnt), .bus_rvalid_i(sram_rvalid || s_obi_rvalid)
  );

  assign {instruction, pc} = {host.core.rvfi_insn, host.core.rvfi_pc_rdata};
  assign {written, value} = {host.core.rvfi_rd_addr, host.core.rvfi_rd_wdata};

  always @(posedge clk_i) begin
    awaits_block <= rst_ni && (s_obi_gnt || awaits_block && !s_obi_rvalid);
    sram_rvalid <= rst_ni && to_sram;
    if (rst_ni && to_sram) sram_rdata <= sram(host_addr, host_we ? host_be : 0, host_wdata);
  end

`ifndef PQDSE_BLOCK
  assign {irq, s_obi_gnt, s_obi_rvalid, s_obi_rdata} = '0;
  assign {to_sram, retired, ends} = {host_req, host.core.rvfi_valid, host.core.rvfi_trap};
`else
  localparam logic [31:0] Doorbell = 32'hffff_fffc, Ecall = 32'h73, Stdin = 32'h8000_0000;
  typedef enum logic [2:0] {None, Read, Write, Resume, Stop} command_e;

  command_e command;
  longint now = 0, worked = 0, last_cycle = 1000;  // `worked` leaves out the time at the doorbell

  logic s_obi_err, m_obi_req, m_obi_we, m_obi_rvalid, m_obi_rready, is_beat;
  logic [3:0] m_obi_be;
  logic [31:0] m_obi_addr, m_obi_wdata, m_obi_rdata;

  wire asks = host_req && (!awaits_block || s_obi_rvalid);
  wire s_obi_req = asks && host_addr >> ControlBits == BlockBase >> ControlBits;
  wire rings = asks && host_addr == Doorbell && command != Resume;
  wire m_obi_gnt = is_beat && !to_sram;
  assign to_sram = asks && !s_obi_req && !rings;
  assign retired = host.core.rvfi_valid || command == Stop;
  assign ends = host.core.rvfi_trap && instruction != Ecall || command == Stop;

`ifdef PQDSE_BANKS
  localparam int Banks = `PQDSE_BANKS, Bank = $clog2(Banks);
  logic [Banks-1:0] bank_req, bank_we;
  logic [Banks-1:0][3:0] bank_be;
  logic [Banks-1:0][29-Bank:0] bank_row;
  logic [Banks-1:0][31:0] bank_wdata, bank_rdata;
  wire bank_gnt = !(to_sram && bank_req[host_addr[2+:Bank]]) && !m_obi_req;

  always @(posedge clk_i)
    for (int bank = 0; bank < Banks; bank++)
      if (rst_ni && bank_gnt && bank_req[bank])
        bank_rdata[bank] <= sram({bank_row[bank], Bank'(bank), 2'b0}, bank_we[bank] ? bank_be[bank] : 0, bank_wdata[bank]);
`endif

  // Most of a program is software, so the block's clock stops when it has long been idle, as a chip's would.
  localparam int AfterReset = 100_000, AfterWork = 10_000;  // cycles, enough to clear its memories
  logic is_working = 0, is_clocked = 1;
  int cycles_awake = AfterReset;

  always @(posedge clk_i) begin
    if (s_obi_gnt && host_we && host_addr[11:0] == 0) is_working <= 1;
    else if (irq) is_working <= 0;
    if (cycles_awake < AfterWork && (is_working || s_obi_req)) cycles_awake <= AfterWork;
    else if (cycles_awake > 0) cycles_awake <= cycles_awake - 1;
  end
  always @(negedge clk_i) is_clocked <= s_obi_req || cycles_awake > 0;

  logic alarm;  // of a block with fault detection, whose driver reports it too
  pqdse_system block (
`ifdef PQDSE_BANKS
      .sram_req(bank_req), .sram_we(bank_we), .sram_be(bank_be), .sram_addr(bank_row), .sram_wdata(bank_wdata),
      .sram_gnt(bank_gnt), .sram_rdata(bank_rdata),
`endif
      .clk(clk_i && is_clocked), .rst_n(rst_ni), .s_obi_addr(host_addr[ControlBits-1:0]), .s_obi_we(host_we), .s_obi_be(host_be),
      .s_obi_wdata(host_wdata), .s_obi_aid('0), .s_obi_rready('1), .s_obi_rid(),
      .m_obi_aid(), .m_obi_err('0), .m_obi_rid('0), .*
  );

  // ---- The data port's replies
  longint due[$], next_beat = 0;
  logic [31:0] words[$];

  always @(posedge clk_i) begin
    if (rst_ni && m_obi_req && m_obi_gnt) begin
      due.push_back(now + (m_obi_we ? WriteCycles : ReadCycles));
      words.push_back(sram(m_obi_addr, m_obi_we ? m_obi_be : 0, m_obi_wdata));
      next_beat = now + BeatCycles;
    end
    if (m_obi_rvalid && m_obi_rready) begin
      void'(due.pop_front());
      void'(words.pop_front());
    end
    is_beat <= now + 1 >= next_beat;
    m_obi_rvalid <= due.size() > 0 && now + 1 >= due[0];
    if (words.size() > 0) m_obi_rdata <= words[0];
    now <= now + 1;
  end

  // ---- Commands
  always @(posedge clk_i) begin
    int kind, be, addr, data;
    if (!rings) worked <= worked + 1;
    if (!rst_ni || command == Resume) begin
      command <= None;
    end else if (rings && command != Stop) begin
      if (command == None) $display("call");
      $fflush;
      if ($fscanf(Stdin, "%h %h %h %h", kind, be, addr, data) != 4) kind = Stop;
      if (kind == Read) $display("%h", sram(addr, 0, 0));
      if (kind == Write) void'(sram(addr, be, data));
      if (kind == Resume) last_cycle <= {addr, data};
      command <= command_e'(kind);
    end else if (worked > last_cycle || s_obi_rvalid && s_obi_err) begin
      if (worked > last_cycle) $display("late");
      else $display("refused");
      command <= Stop;
    end
  end
`endif
endmodule
