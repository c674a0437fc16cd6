// Ibex and its register file, as they are synthesised: the SRAM grants every request, and answers a cycle later.
// With HasBus, as in soc.sv, a bus grants and answers the data requests.
module system import ibex_pkg::*; #(
    parameter int Multiplier = 0,  // an rv32m_e
    parameter bit BranchTargetALU = 0,
    parameter bit WritebackStage = 0,
    parameter bit HasBus = 0
) (
    input logic clk_i,
    input logic rst_ni,
    input logic irq_external_i,
    input logic [31:0] boot_addr_i,
    output logic instr_req_o,
    output logic [31:0] instr_addr_o,
    output logic data_req_o,
    output logic data_we_o,
    output logic [3:0] data_be_o,
    output logic [31:0] data_addr_o,
    output logic [31:0] data_wdata_o,
    input logic bus_gnt_i,
    input logic bus_rvalid_i,
    input logic [31:0] instr_word_i,
    input logic [31:0] data_word_i
);
  logic instr_rvalid, data_rvalid, rf_we;
  logic [31:0] instr_rdata, data_rdata, rf_wdata, rf_rdata_a, rf_rdata_b;
  logic [4:0] rf_raddr_a, rf_raddr_b, rf_waddr;

  always_ff @(posedge clk_i) begin
    instr_rvalid <= instr_req_o;
    instr_rdata <= instr_word_i;
    data_rvalid <= data_req_o;
    data_rdata <= data_word_i;
  end

  ibex_core #(
      .RV32M(rv32m_e'(Multiplier)),
      .BranchTargetALU(BranchTargetALU),
      .WritebackStage(WritebackStage)
  ) core (
      .hart_id_i('0), .instr_err_i('0), .data_err_i('0), .debug_req_i('0), .irq_nm_i('0), .irq_fast_i('0),
      .irq_software_i('0), .irq_timer_i('0), .irq_external_i,
      .clk_i, .rst_ni, .boot_addr_i, .fetch_enable_i(IbexMuBiOn),
      .instr_req_o, .instr_addr_o, .instr_gnt_i(instr_req_o), .instr_rvalid_i(instr_rvalid),
      .instr_rdata_i(instr_rdata),
      .data_req_o, .data_we_o, .data_be_o, .data_addr_o, .data_wdata_o, .data_gnt_i(HasBus ? bus_gnt_i : data_req_o),
      .data_rvalid_i(HasBus ? bus_rvalid_i : data_rvalid), .data_rdata_i(HasBus ? data_word_i : data_rdata),
      .rf_raddr_a_o(rf_raddr_a), .rf_raddr_b_o(rf_raddr_b), .rf_rdata_a_ecc_i(rf_rdata_a),
      .rf_rdata_b_ecc_i(rf_rdata_b), .rf_waddr_wb_o(rf_waddr), .rf_we_wb_o(rf_we), .rf_wdata_wb_ecc_o(rf_wdata)
  );

  ibex_register_file_ff registers (
      .clk_i, .rst_ni,
      .raddr_a_i(rf_raddr_a), .rdata_a_o(rf_rdata_a), .raddr_b_i(rf_raddr_b), .rdata_b_o(rf_rdata_b),
      .waddr_a_i(rf_waddr), .wdata_a_i(rf_wdata), .we_a_i(rf_we)
  );
endmodule
